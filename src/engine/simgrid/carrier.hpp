#pragma once

#include "engine/simgrid/routes.hpp"
#include "engine/simgrid_session.hpp"

#include <list>
#include <queue>
#include <thread>

namespace clustersim {

/// Moves messages as SimGrid communications, with no actors, and rings reminders. SimGrid's clock starts from zero
/// whenever a message enters an empty network, so it stays fine however long the jobs run.
class Carrier {
public:
  /// Wide, so that the short messages of a job that has run for months still add up.
  using Time = long double;

  Carrier(SimGridSession& session, std::unique_ptr<Routes> routes);
  ~Carrier();
  Carrier(const Carrier&) = delete;
  Carrier& operator=(const Carrier&) = delete;

  Time time() const { return time_; }
  void send(int source, int destination, Bytes bytes, std::size_t tag);
  void remind(Seconds delay, std::size_t tag) { reminders_.emplace(time_ + delay, reminders_made_++, tag); }

  bool is_idle() const { return flights_.empty() && reminders_.empty(); }
  /// Moves on to the next event, but not past `end`, and returns the tags that are then due. Throws InputError.
  std::vector<std::size_t> step(Time end);
  /// Drops all messages and reminders, returns their tags, and sets the time to zero.
  std::vector<std::size_t> reset();
  const LinkBytes& carried() const { return carried_; }

private:
  struct Flight;
  using Reminder = std::tuple<Time, std::uint64_t, std::size_t>; ///< Its date, its turn among equals, and its tag.

  static void on_completion(const simgrid::s4u::Activity& activity);
  void land(std::vector<std::size_t>& tags);

  SimGridSession& session_;
  std::unique_ptr<Routes> routes_;
  std::thread::id thread_ = std::this_thread::get_id();
  std::list<Flight> flights_;
  std::vector<Flight*> landed_;
  std::priority_queue<Reminder, std::vector<Reminder>, std::greater<>> reminders_;
  std::uint64_t reminders_made_ = 0;
  Time time_ = 0;
  Time origin_ = 0; ///< Of SimGrid's clock.
  LinkBytes carried_;
};

} // namespace clustersim
