#include "import/import.hpp"
#include "command.hpp"
#include "console.hpp"

namespace clustersim {
namespace {

void run_import(Settings& settings)
{
  print(import::import_slurm(
      {settings.text("conf"), text_if_given(settings, "qos"), text_if_given(settings, "associations"),
       text_if_given(settings, "reservations"), text_if_given(settings, "events")},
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
           {"out", "DIR", "The folder for platform.xml and site.json"}},
          run_import};
}

} // namespace clustersim
