#include "engine/simgrid/fair_share.hpp"

#include <simgrid/kernel/resource/Model.hpp>

#include <algorithm>
#include <cmath>
#include <deque>
#include <string_view>

/// The members of its solver that SimGrid 3.32 exports without a header. None is virtual, and only SimGrid makes or
/// destroys the objects.
class simgrid::kernel::lmm::System {
public:
  static System* build(std::string_view solver, bool selective_update);
  Constraint* constraint_new(resource::Resource* owner, double bound);
  void update_constraint_bound(Constraint* constraint, double bound);
  Variable* variable_new(resource::Action* owner, double penalty, double bound, std::size_t constraints);
  void expand(Constraint* constraint, Variable* variable, double weight, bool force_creation);
};

namespace clustersim {
namespace {

namespace lmm = simgrid::kernel::lmm;
namespace resource = simgrid::kernel::resource;

class Transfer final : public resource::Action {
public:
  explicit Transfer(resource::Model* model) : Action(model, 1, false) {}
  void update_remains_lazy(double /*now*/) override {}
};

/// A resource model of one resource. It is in no engine's loop: the storage keeps its own time, as it must for burst
/// buffers, and asks only for rates.
class StorageResource final : public resource::Model {
public:
  StorageResource() : Model("storage")
  {
    set_maxmin_system(lmm::System::build("maxmin", false));
    bandwidth_ = get_maxmin_system()->constraint_new(nullptr, 0);
  }

  BytesPerSecond share(BytesPerSecond capacity, std::span<const BytesPerSecond> demands)
  {
    constexpr double unbounded = -1;
    lmm::System& system = *get_maxmin_system();
    system.update_constraint_bound(bandwidth_, capacity);
    std::deque<Transfer> transfers;
    for (const BytesPerSecond demand : demands) {
      Transfer& transfer = transfers.emplace_back(this);
      transfer.set_variable(system.variable_new(&transfer, 1, std::isinf(demand) ? unbounded : demand, 1));
      system.expand(bandwidth_, transfer.get_variable(), 1, false);
    }
    next_occurring_event_full(0);
    if (std::ranges::equal(transfers, demands, {}, &Transfer::get_rate))
      return std::numeric_limits<BytesPerSecond>::infinity();
    return std::ranges::max_element(transfers, {}, &Transfer::get_rate)->get_rate();
  }

private:
  lmm::Constraint* bandwidth_ = nullptr;
};

} // namespace

FairShare make_simgrid_fair_share()
{
  return [storage = std::shared_ptr<StorageResource>()](BytesPerSecond capacity,
                                                        std::span<const BytesPerSecond> demands) mutable {
    if (!storage)
      storage = std::make_shared<StorageResource>();
    return storage->share(capacity, demands);
  };
}

} // namespace clustersim
