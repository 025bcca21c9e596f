#include "import/import.hpp"
#include "command.hpp"
#include "console.hpp"

namespace clustersim {
namespace {

void run_import(Settings& settings)
{
  const auto file = [&](const char* option) { return text_if_given(settings, option); };
  print(import::import_slurm({.conf = settings.text("conf"),
                              .qos = file("qos"),
                              .associations = file("associations"),
                              .reservations = file("reservations"),
                              .events = file("events"),
                              .shares = file("shares"),
                              .gres = file("gres"),
                              .topology = file("topology")},
                             settings.text("out")));
}

} // namespace

Command import_command()
{
  return {"import",
          "Make a platform and a site file of a slurm.conf",
          {{"conf", "SLURM_CONF", "Slurm's configuration", "", Option::positional},
           {"qos", "FILE", "The output of 'sacctmgr --parsable2 show qos'"},
           {"associations", "FILE", "The output of 'sacctmgr --parsable2 show associations', with ParentName"},
           {"reservations", "FILE", "The output of 'scontrol show reservation'"},
           {"events", "FILE", "The output of 'sacctmgr --parsable2 show event', for events.csv"},
           {"shares", "FILE", "The output of 'sshare --all --parsable2', for the usage at the start"},
           {"gres", "FILE", "A gres.conf, in place of the one beside slurm.conf"},
           {"topology", "FILE", "A topology.conf, in place of the one beside slurm.conf"},
           {"out", "DIR", "The folder for platform.xml, site.json and events.csv"}},
          run_import};
}

} // namespace clustersim
