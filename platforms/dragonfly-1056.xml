<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <!--
    The textbook Dragonfly of most routing studies. It is no real machine: every figure is an
    assumption.

    Shape                     Balanced, with p = 4 nodes and h = 4 global links per router, and a = 2p = 8 routers per
                              group. One link per pair of groups then allows a h + 1 = 33 groups, or 1,056 nodes.
    Nodes                     One core, one NIC and no GPU; speed is a placeholder.
    bw, local_bw, global_bw   200 Gb/s on every link.
    Latencies, packet_size,   Round values.
      vc_buffer
    global_wiring             The default.

    Power                     Round values.
    wattage_off, transitions  Assumptions. A node in transition draws about what it does when idle. The times are near
                              those of Batsim's example cluster_energy_128.xml.
  -->
  <cluster id="compute" prefix="node-" suffix="" radical="0-1055" speed="1Gf" bw="25GBps" lat="100ns"
           topology="DRAGONFLY" topo_parameters="33,1;1,1;8,1;4">
    <prop id="local_bw" value="25GBps"/>
    <prop id="local_lat" value="30ns"/>
    <prop id="global_bw" value="25GBps"/>
    <prop id="global_lat" value="300ns"/>
    <prop id="router_lat" value="100ns"/>
    <prop id="packet_size" value="4KiB"/>
    <prop id="vc_buffer" value="64KiB"/>
    <prop id="global_wiring" value="absolute"/>
    <prop id="base_power" value="100W"/>
    <prop id="cpu_power" value="50W:250W"/>
    <prop id="cpu_cap_range" value="100W:250W"/>
    <prop id="switch_power" value="40W:50W"/>
    <prop id="wattage_off" value="10W"/>
    <prop id="sleep_transition" value="6s:150W"/>
    <prop id="wake_transition" value="150s:150W"/>
  </cluster>
</platform>
