// What else FlatBuffers' headers mention. Its builder and its object API use the heap, and device
// code never calls them, so the containers here are only declared.
#define FLATBUFFERS_USE_STD_SPAN

namespace std {
inline namespace ingot_subset {

template <typename A, typename B>
struct is_same : bool_constant<same_as<A, B>> {};
template <typename Base, typename T>
struct is_base_of : bool_constant<is_base_of_v<Base, T>> {};
template <typename T>
struct is_enum : bool_constant<__is_enum(T)> {};
template <typename T>
struct is_floating_point : bool_constant<floating_point<T>> {};
template <typename T>
struct is_unsigned : bool_constant<unsigned_integral<T>> {};
template <typename T>
struct is_arithmetic : bool_constant<is_arithmetic_v<T>> {};
template <typename T>
struct is_scalar : bool_constant<!__is_class(T) && !__is_union(T)> {};

struct random_access_iterator_tag {};
template <typename Signature>
class function;
template <typename T>
class allocator;

using ::bsearch;
void stable_sort(auto first, auto end, auto... order);
ptrdiff_t distance(auto first, auto end);

class string {
 public:
  string();
  string(const char* text);
  string(const char* first, size_t count);
  const char* c_str() const;
  size_t length() const;
  bool empty() const;
};

template <typename T, typename Allocator = allocator<T>>
class vector {
 public:
  vector();
  explicit vector(size_t count);
  T* data() const;
  size_t size() const;
  bool empty() const;
  T* begin() const;
  T* end() const;
  const T* cbegin() const;
  const T* cend() const;
  T& front() const;
  T& operator[](size_t i) const;
  void emplace_back(T element);
  void resize(size_t count);
  void reserve(size_t count);
};

template <typename T>
class unique_ptr {
 public:
  unique_ptr(T* object = nullptr);
  explicit operator bool() const;
  T* operator->() const;
  T& operator*() const;
  T* get() const;
  T* release();
};

template <typename T, typename Order>
class set {
 public:
  explicit set(const Order& order);
  const T* find(const T& value) const;
  const T* end() const;
  void insert(const T& value);
  void clear();
};

}  // namespace ingot_subset
}  // namespace std
