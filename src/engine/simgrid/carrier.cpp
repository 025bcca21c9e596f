#include "engine/simgrid/carrier.hpp"

#include "base/interruption.hpp"
#include "base/text.hpp"

#include <simgrid/s4u/Comm.hpp>
#include <simgrid/s4u/Engine.hpp>

#include <algorithm>
#include <cmath>

namespace clustersim {
namespace {

namespace s4u = simgrid::s4u;

/// Up to here a double has steps of about a tenth of SimGrid's precision, which is 1 ns.
constexpr Seconds longest_unbroken_time = 1e6;
/// Whole numbers up to here are exact in a double.
constexpr Bytes largest_message = 0x1p53;

/// SimGrid's signal is global and cannot be disconnected, so other users' activities may come through it.
Carrier* listening = nullptr;

} // namespace

struct Carrier::Flight {
  Piece piece;
  std::shared_ptr<const std::size_t> tag; ///< Shared by the pieces of a message, which arrives with the last.
  s4u::CommPtr communication = nullptr;
  std::list<Flight>::iterator place = {};
  double sent = 1; ///< The share of the piece, which is less if it was cancelled.
};

Carrier::Carrier(SimGridSession& session, std::unique_ptr<Routes> routes)
    : session_(session), routes_(std::move(routes))
{
  [[maybe_unused]] static const bool connected = (s4u::Activity::on_completion_cb(on_completion), true);
  listening = this;
  session_.take_clock();
}

Carrier::~Carrier()
{
  reset();
  listening = nullptr;
}

void Carrier::on_completion(const s4u::Activity& activity)
{
  if (listening != nullptr && activity.get_state() == s4u::Activity::State::FINISHED)
    listening->landed_.push_back(static_cast<const s4u::Comm&>(activity).get_data<Flight>());
}

void Carrier::send(int source, int destination, Bytes bytes, std::size_t tag)
{
  // SimGrid would never report the end of a communication that another thread has started.
  if (std::this_thread::get_id() != thread_)
    throw Error("under --network simgrid, a simulation must run on the thread that made it");
  if (bytes > largest_message)
    throw InputError("--network simgrid cannot carry a message of " + format_number(bytes) + " bytes");
  // SimGrid does not start an empty communication.
  std::vector<Piece> pieces = routes_->split(source, destination, std::max(std::ceil(bytes), 1.0));
  if (pieces.empty())
    remind(0, tag);
  if (flights_.empty()) {
    origin_ = time_;
    SimGridSession::rewind_clock();
  }
  const auto shared_tag = std::make_shared<const std::size_t>(tag);
  for (Piece& piece : pieces) {
    const auto [from, to] = routes_->prepare(source, destination, piece);
    s4u::CommPtr communication = s4u::Comm::sendto_async(from, to, static_cast<std::uint64_t>(piece.bytes));
    const auto flight = flights_.insert(flights_.end(), {std::move(piece), shared_tag, std::move(communication)});
    flight->place = flight;
    flight->communication->set_data(&*flight);
  }
}

std::vector<std::size_t> Carrier::step(Time end)
{
  poll_interrupter();
  const Time next = reminders_.empty() ? end : std::min(end, std::get<0>(reminders_.top()));
  if (flights_.empty() || next <= time_ || session_.step_towards(static_cast<Seconds>(next - origin_)))
    time_ = std::max(time_, next);
  else
    time_ = std::clamp(origin_ + s4u::Engine::get_clock(), time_, next);
  if (!flights_.empty() && time_ - origin_ > longest_unbroken_time)
    throw InputError("messages have been under way without a break for more than the " +
                     format_number(longest_unbroken_time) + " s that --network simgrid can time; use --network flow");

  std::vector<std::size_t> tags;
  land(tags);
  for (; !reminders_.empty() && std::get<0>(reminders_.top()) <= time_; reminders_.pop())
    tags.push_back(std::get<2>(reminders_.top()));
  return tags;
}

void Carrier::land(std::vector<std::size_t>& tags)
{
  for (const Flight* flight : landed_) {
    const Piece& piece = flight->piece;
    routes_->release(piece);
    carried_.node += piece.bytes * (piece.per_byte.node * flight->sent);
    carried_.local += piece.bytes * (piece.per_byte.local * flight->sent);
    carried_.global += piece.bytes * (piece.per_byte.global * flight->sent);
    routes_->count_between_groups(piece, piece.bytes * flight->sent, carried_);
    if (flight->tag.use_count() == 1)
      tags.push_back(*flight->tag);
    flights_.erase(flight->place);
  }
  landed_.clear();
}

std::vector<std::size_t> Carrier::reset()
{
  std::vector<std::size_t> tags;
  land(tags);
  for (Flight& flight : flights_) {
    const Bytes unsent = flight.communication->get_remaining();
    flight.sent = 1 - unsent / flight.piece.bytes;
    flight.communication->cancel();
    landed_.push_back(&flight);
  }
  // SimGrid lets go of cancelled communications in its next round.
  if (!flights_.empty())
    session_.step_towards(0);
  land(tags);
  for (; !reminders_.empty(); reminders_.pop())
    tags.push_back(std::get<2>(reminders_.top()));
  time_ = 0;
  return tags;
}

} // namespace clustersim
