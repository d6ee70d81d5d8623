#include "client/window.hpp"

#include <algorithm>
#include <cmath>

namespace biasgrid {

Window::Window(size_t first, size_t sure, size_t most)
    : size_(static_cast<double>(first)), sure_(static_cast<double>(sure)), most_(static_cast<double>(most)) {}

void Window::answered(size_t calls, size_t in_flight, double seconds) {
  latency_ = latency_ == 0 ? seconds : (0.9 * latency_) + (0.1 * seconds);
  // Short answers come first, so the best time is taken only once the window is full size.
  best_latency_ = size_ < sure_ || best_latency_ == 0 ? latency_ : std::min(best_latency_, latency_);
  const bool in_use = 2 * in_flight >= size();
  if (!in_use || (size_ >= sure_ && latency_ > 3 * best_latency_)) return;
  size_ = std::min(most_, size_ + (static_cast<double>(calls) / (was_cut_ ? 60 : 1)));
}

void Window::cut(size_t in_flight) {
  size_ = std::max(1.0, std::floor(0.75 * std::min(size_, static_cast<double>(in_flight))));
  was_cut_ = true;
}

}  // namespace biasgrid
