#pragma once

#include "import/bounds.hpp"
#include "import/import.hpp"
#include "import/machine.hpp"

#include <set>

namespace clustersim::import::conf {

struct Qos {
  std::string place;
  double priority = 0;
  std::set<std::string> flags; ///< In lower case.
  Bounds bounds;
  double usage_factor = 1;
  Setting preempts;
  Setting preempt_mode;
  Setting exempt_time;
  Seconds grace_time = 0;
};

/// Of an account, or of one user in it, perhaps for one partition only.
struct Association {
  std::string place;
  std::string user;
  std::string partition;
  std::optional<double> shares = 1; ///< None for "parent".
  Bounds bounds;
};

struct AccountEntry {
  Association own;
  std::string parent; ///< Empty for root alone.
  std::vector<std::string> children;
  std::vector<Association> users;
  std::map<std::string, double> usage; ///< By user, in billing-seconds.
};

/// What sacctmgr shows. Both readers throw InputError.
struct Accounting {
  void read_qos(const std::filesystem::path& file, Findings& findings);
  /// Keeps the rows of `cluster`, which may be empty if the file has only one.
  void read_associations(const std::filesystem::path& file, const std::string& cluster, Findings& findings);

  bool is_enforced = false;     ///< Otherwise no bounds are kept.
  bool checks_accounts = false; ///< Whether AllowAccounts and DenyAccounts bind.
  std::map<std::string, Qos> qos;
  std::map<std::string, AccountEntry> accounts; ///< A tree below "root", or empty.
  std::string default_qos;
};

/// Reads sacctmgr's listings among `files`, and notes what is not known without them. Throws InputError.
Accounting accounting_of(const ConfFile& conf, const SlurmFiles& files, Findings& findings);

/// Lines for the import's report if the machine has GPUs that sacct does not record, or else nothing.
std::string gpu_tracking_advice(const ConfFile& conf, const Machine& machine);

} // namespace clustersim::import::conf
