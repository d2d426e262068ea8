// The containers and views that need no heap. Their iterators are pointers.
namespace std {
inline namespace ingot_subset {

template <typename A, typename B>
struct pair {
  constexpr bool operator>(const pair& other) const {
    return first != other.first ? first > other.first : second > other.second;
  }

  A first;
  B second;
};
template <typename A, typename B>
pair(A, B) -> pair<A, B>;

template <typename T, size_t kSize>
constexpr T* begin(T (&elements)[kSize]) {
  return elements;
}
template <typename T, size_t kSize>
constexpr size_t size(T (& /*elements*/)[kSize]) {
  return kSize;
}
constexpr auto begin(auto& range) -> decltype(range.begin()) { return range.begin(); }
constexpr auto size(const auto& range) -> decltype(range.size()) { return range.size(); }
constexpr auto end(auto& range) { return std::begin(range) + std::size(range); }
constexpr ptrdiff_t ssize(const auto& range) { return static_cast<ptrdiff_t>(std::size(range)); }

template <typename T, size_t kSize>
struct array {
  using value_type = T;

  constexpr T* data() { return elements; }
  constexpr const T* data() const { return elements; }
  constexpr size_t size() const { return kSize; }
  constexpr T* begin() { return data(); }
  constexpr const T* begin() const { return data(); }
  constexpr T* end() { return data() + kSize; }
  constexpr const T* end() const { return data() + kSize; }
  constexpr T& operator[](size_t i) { return elements[i]; }
  constexpr const T& operator[](size_t i) const { return elements[i]; }
  constexpr T& back() { return elements[kSize - 1]; }
  constexpr const T& back() const { return elements[kSize - 1]; }
  constexpr void fill(const T& value) {
    for (T& element : *this) element = value;
  }
  constexpr bool operator==(const array& other) const = default;

  T elements[kSize != 0 ? kSize : 1];
};
template <typename T, typename... More>
array(T, More...) -> array<T, 1 + sizeof...(More)>;

// These three let a structured binding take an array apart.
template <typename T>
struct tuple_size;
template <typename T, size_t kSize>
struct tuple_size<array<T, kSize>> : integral_constant<size_t, kSize> {};
template <size_t kIndex, typename T>
struct tuple_element : type_identity<typename T::value_type> {};
template <size_t kIndex, typename T, size_t kSize>
constexpr T& get(array<T, kSize>& elements) {
  return elements[kIndex];
}

template <typename Iterator>
struct reverse_iterator {
  constexpr auto& operator*() const { return after[-1]; }
  constexpr auto& operator[](ptrdiff_t i) const { return after[-1 - i]; }
  constexpr reverse_iterator operator++(int) { return {after--}; }
  constexpr reverse_iterator operator--(int) { return {after++}; }
  constexpr ptrdiff_t operator-(const reverse_iterator& other) const { return other.after - after; }
  constexpr bool operator==(const reverse_iterator& other) const = default;

  Iterator after;
};

inline constexpr size_t dynamic_extent = SIZE_MAX;

// A span keeps its size even if `kExtent` states it.
template <typename T, size_t kExtent = dynamic_extent>
class span {
 public:
  using element_type = T;
  using pointer = T*;
  using value_type = remove_const_t<T>;

  constexpr span() = default;
  constexpr span(T* first, size_t count) : first_(first), size_(count) {}
  template <convertible_to<T*> End>
  constexpr span(T* first, End end) : span(first, static_cast<size_t>(end - first)) {}
  template <typename Range>
    requires requires(Range& range) {
      { std::begin(range) } -> convertible_to<T*>;
    }
  constexpr span(Range&& range) : span(std::begin(range), std::size(range)) {}

  constexpr T* data() const { return first_; }
  constexpr size_t size() const { return size_; }
  constexpr size_t size_bytes() const { return size_ * sizeof(T); }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T* begin() const { return first_; }
  constexpr T* end() const { return first_ + size_; }
  constexpr reverse_iterator<T*> rbegin() const { return {end()}; }
  constexpr T& operator[](size_t i) const { return first_[i]; }
  constexpr T& front() const { return *first_; }
  constexpr T& back() const { return first_[size_ - 1]; }
  constexpr span<T> first(size_t count) const { return {first_, count}; }
  constexpr span<T> last(size_t count) const { return {end() - count, count}; }
  constexpr span<T> subspan(size_t offset, size_t count = dynamic_extent) const {
    return {first_ + offset, count == dynamic_extent ? size_ - offset : count};
  }
  template <size_t kCount>
  constexpr span<T, kCount> first() const {
    return {first_, kCount};
  }
  template <size_t kCount>
  constexpr span<T, kCount> last() const {
    return {end() - kCount, kCount};
  }

 private:
  T* first_ = nullptr;
  size_t size_ = 0;
};
template <typename Range>
span(Range&& range) -> span<remove_reference_t<decltype(*std::begin(range))>>;
template <typename T, typename End>
span(T*, End) -> span<T>;

template <typename T, size_t kExtent>
span<const byte> as_bytes(span<T, kExtent> elements) {
  return {reinterpret_cast<const byte*>(elements.data()), elements.size_bytes()};
}
template <typename T, size_t kExtent>
span<byte> as_writable_bytes(span<T, kExtent> elements) {
  return {reinterpret_cast<byte*>(elements.data()), elements.size_bytes()};
}

class string_view {
 public:
  constexpr string_view() = default;
  constexpr string_view(const char* first, size_t count) : size_(count), first_(first) {}
  template <convertible_to<const char*> End>
  constexpr string_view(const char* first, End end)
      : string_view(first, static_cast<size_t>(end - first)) {}
  constexpr string_view(const char* text) : string_view(text, __builtin_strlen(text)) {}

  constexpr const char* data() const { return first_; }
  constexpr size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr const char* begin() const { return first_; }
  constexpr const char* end() const { return first_ + size_; }
  constexpr char operator[](size_t i) const { return first_[i]; }
  constexpr bool starts_with(string_view start) const {
    return size_ >= start.size_ && string_view(first_, start.size_) == start;
  }
  friend constexpr bool operator==(string_view a, string_view b) {
    return a.size_ == b.size_ && (a.empty() || __builtin_memcmp(a.first_, b.first_, a.size_) == 0);
  }

 private:
  size_t size_ = 0;
  const char* first_ = nullptr;
};

struct nullopt_t {
  constexpr explicit nullopt_t(int /*unused*/) {}
};
inline constexpr nullopt_t nullopt{0};

// Device code keeps only values with no destructor in an optional.
template <typename T>
class optional {
 public:
  using value_type = T;

  constexpr optional(nullopt_t /*none*/ = nullopt) : none_() {}
  template <typename U = T>
    requires(!same_as<remove_cvref_t<U>, optional> && convertible_to<U, T>)
  constexpr optional(U&& value) : value_(std::forward<U>(value)), has_value_(true) {}

  constexpr bool has_value() const { return has_value_; }
  constexpr explicit operator bool() const { return has_value_; }
  constexpr T& operator*() { return value_; }
  constexpr const T& operator*() const { return value_; }
  constexpr T* operator->() { return &value_; }
  constexpr const T* operator->() const { return &value_; }
  constexpr T value_or(const T& other) const { return has_value_ ? value_ : other; }
  constexpr bool operator==(const T& other) const { return has_value_ && value_ == other; }
  constexpr void reset() { has_value_ = false; }

 private:
  union {
    char none_;
    T value_;
  };
  bool has_value_ = false;
};
template <typename T>
optional(T) -> optional<T>;

}  // namespace ingot_subset
}  // namespace std
