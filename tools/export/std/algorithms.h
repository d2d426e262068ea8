// The algorithms, each as the plain loop that defines it.
namespace std {
inline namespace ingot_subset {

template <typename T>
constexpr const T& min(const T& a, const T& b) {
  return b < a ? b : a;
}
template <typename T>
constexpr const T& max(const T& a, const T& b) {
  return a < b ? b : a;
}
template <typename T>
constexpr const T& clamp(const T& x, const T& low, const T& high) {
  return std::min(std::max(x, low), high);
}
template <typename T>
constexpr pair<T, T> minmax(const T& a, const T& b) {
  return {b < a ? b : a, b < a ? a : b};
}

template <typename Out>
constexpr Out transform(auto first, auto end, Out to, auto function) {
  for (; first != end; ++first, ++to) *to = function(*first);
  return to;
}
template <typename Out>
constexpr Out copy(auto first, auto end, Out to) {
  for (; first != end; ++first, ++to) *to = *first;
  return to;
}
constexpr auto copy_n(auto first, auto count, auto to) {
  return std::copy(first, first + count, to);
}
constexpr void fill(auto first, auto end, const auto value) {
  for (; first != end; ++first) *first = value;
}
constexpr auto fill_n(auto first, auto count, const auto value) {
  std::fill(first, first + count, value);
  return first + count;
}
template <typename T>
void uninitialized_value_construct_n(T* first, size_t count) {
  for (size_t i = 0; i != count; ++i) new (first + i) T();
}
constexpr void iota(auto first, auto end, auto value) {
  for (; first != end; ++first, ++value) *first = value;
}
constexpr bool any_of(auto first, auto end, auto holds) {
  while (first != end && !holds(*first)) ++first;
  return first != end;
}
constexpr auto accumulate(auto first, auto end, auto sum) {
  for (; first != end; ++first) sum = sum + *first;
  return sum;
}
constexpr auto inner_product(auto first, auto end, auto other, auto sum) {
  for (; first != end; ++first, ++other) sum = sum + *first * *other;
  return sum;
}

// In a heap, no element is less than its children, which for index i are at 2i + 1 and 2i + 2.
constexpr void sink_in_heap(auto heap, ptrdiff_t size, ptrdiff_t at, auto is_less) {
  for (ptrdiff_t child = 2 * at + 1; child < size; at = child, child = 2 * at + 1) {
    if (child + 1 < size && is_less(heap[child], heap[child + 1])) ++child;
    if (!is_less(heap[at], heap[child])) return;
    std::swap(heap[at], heap[child]);
  }
}
constexpr void make_heap(auto heap, auto end, auto is_less) {
  for (ptrdiff_t at = (end - heap) / 2; at-- != 0;) sink_in_heap(heap, end - heap, at, is_less);
}
constexpr void push_heap(auto heap, auto end, auto is_less) {
  for (ptrdiff_t at = end - heap - 1; at > 0 && is_less(heap[(at - 1) / 2], heap[at]);
       at = (at - 1) / 2)
    std::swap(heap[at], heap[(at - 1) / 2]);
}
constexpr void pop_heap(auto heap, auto end, auto is_less) {
  std::swap(heap[0], heap[end - heap - 1]);
  sink_in_heap(heap, end - heap - 1, 0, is_less);
}
constexpr void sort_heap(auto heap, auto end, auto is_less) {
  for (; end != heap; --end) std::pop_heap(heap, end, is_less);
}

// Of projections, these take only a pointer to a data member.
namespace ranges {

constexpr void fill(auto&& range, const auto& value) {
  std::fill(std::begin(range), std::end(range), value);
}
constexpr void copy(auto&& range, auto to) { std::copy(std::begin(range), std::end(range), to); }
constexpr void transform(auto&& range, auto to, auto function) {
  std::transform(std::begin(range), std::end(range), to, function);
}
constexpr auto find_if(auto&& range, auto holds) {
  auto at = std::begin(range);
  while (at != std::end(range) && !holds(*at)) ++at;
  return at;
}
constexpr auto find(auto&& range, const auto& value, auto member) {
  return ranges::find_if(range, [&](const auto* element) { return element->*member == value; });
}
constexpr bool any_of(auto&& range, auto holds) {
  return ranges::find_if(range, holds) != std::end(range);
}
constexpr bool none_of(auto&& range, auto holds) { return !ranges::any_of(range, holds); }
constexpr bool all_of(auto&& range, auto holds) {
  return ranges::none_of(range, [&](const auto& element) { return !holds(element); });
}
constexpr ptrdiff_t count(auto&& range, const auto& value) {
  ptrdiff_t total = 0;
  for (const auto& element : range) total += element == value;
  return total;
}
constexpr bool equal(auto&& a, auto&& b) {
  auto other = std::begin(b);
  return std::size(a) == std::size(b) &&
         ranges::all_of(a, [&](const auto& element) { return element == *other++; });
}
constexpr auto max(auto&& range) {
  auto best = *std::begin(range);
  for (const auto& element : range) best = std::max(best, element);
  return best;
}
struct less {};
constexpr auto min(auto&& range, less /*order*/, auto member) {
  auto best = *std::begin(range);
  for (const auto& element : range) {
    if (element.*member < best.*member) best = element;
  }
  return best;
}

}  // namespace ranges

template <typename T>
constexpr T max(initializer_list<T> values) {
  return ranges::max(values);
}
template <typename T>
constexpr T min(initializer_list<T> values) {
  T best = *values.begin();
  for (const T& value : values) best = std::min(best, value);
  return best;
}

}  // namespace ingot_subset
}  // namespace std
