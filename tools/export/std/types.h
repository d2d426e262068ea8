// The part of the C++ standard library that Ingot's device code uses, for a compiler that has only
// a C library. An export joins the files of this folder in the order of tools/export/sources.cpp.
// The inline namespace keeps their symbols apart from those of a real library in the same firmware.
//
// This file has the basic types, the traits and the concepts.
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

inline void* operator new(size_t /*bytes*/, void* place) noexcept { return place; }

namespace std {

// The compiler knows these two types, and finds them only outside the inline namespace.
enum class byte : unsigned char {};

template <typename T>
class initializer_list {
 public:
  constexpr initializer_list() = default;
  constexpr size_t size() const { return size_; }
  constexpr const T* begin() const { return first_; }
  constexpr const T* end() const { return first_ + size_; }

 private:
  const T* first_ = nullptr;
  size_t size_ = 0;
};

inline namespace ingot_subset {

using ::int16_t, ::int32_t, ::int64_t, ::int8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::uint8_t;
using ::memcmp, ::memcpy, ::memmove, ::memset, ::ptrdiff_t, ::size_t, ::uintptr_t;

template <typename T>
constexpr T to_integer(byte b) {
  return static_cast<T>(b);
}

template <typename T, T kValue>
struct integral_constant {
  using value_type = T;
  static constexpr T value = kValue;
  constexpr operator T() const { return kValue; }
};
template <bool kValue>
using bool_constant = integral_constant<bool, kValue>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <typename T>
struct type_identity {
  using type = T;
};
template <bool kIsFirst, typename A, typename B>
struct conditional : type_identity<A> {};
template <typename A, typename B>
struct conditional<false, A, B> : type_identity<B> {};
template <typename T>
struct remove_cv : type_identity<T> {};
template <typename T>
struct remove_cv<const T> : type_identity<T> {};
template <typename T>
struct remove_reference : type_identity<T> {};
template <typename T>
struct remove_reference<T&> : type_identity<T> {};
template <typename T>
struct remove_reference<T&&> : type_identity<T> {};
template <typename T>
struct remove_pointer : type_identity<T> {};
template <typename T>
struct remove_pointer<T*> : type_identity<T> {};

template <typename T>
using type_identity_t = typename type_identity<T>::type;
template <bool kIsFirst, typename A, typename B>
using conditional_t = typename conditional<kIsFirst, A, B>::type;
template <typename T>
using remove_const_t = typename remove_cv<T>::type;
template <typename T>
using remove_reference_t = typename remove_reference<T>::type;
template <typename T>
using remove_cvref_t = remove_const_t<remove_reference_t<T>>;
template <typename T>
using remove_pointer_t = typename remove_pointer<remove_const_t<T>>::type;

template <typename T>
T&& declval();

template <typename A, typename B>
concept same_as = __is_same(A, B);
template <typename T, typename... Choices>
concept one_of = (same_as<remove_const_t<T>, Choices> || ...);
template <typename T>
concept integral = one_of<T, bool, char, signed char, unsigned char, short, unsigned short, int,
                          unsigned, long, unsigned long, long long, unsigned long long>;
template <typename T>
concept floating_point = one_of<T, float, double, long double>;
template <typename From, typename To>
concept convertible_to = requires(void (*take)(To)) { take(declval<From>()); };

template <typename A, typename B>
inline constexpr bool is_same_v = same_as<A, B>;
template <typename T>
inline constexpr bool is_const_v = !same_as<T, remove_const_t<T>>;
template <typename T>
inline constexpr bool is_integral_v = integral<T>;
template <typename T>
inline constexpr bool is_floating_point_v = floating_point<T>;
template <typename T>
inline constexpr bool is_arithmetic_v = integral<T> || floating_point<T>;
template <typename T>
inline constexpr bool is_signed_v = requires { requires is_arithmetic_v<T> && T(-1) < T(0); };
template <typename T>
concept unsigned_integral = integral<T> && !is_signed_v<T>;
template <typename Base, typename T>
inline constexpr bool is_base_of_v = __is_base_of(Base, T);
template <typename T>
inline constexpr bool has_unique_object_representations_v = __has_unique_object_representations(T);
template <typename T>
#ifdef __clang__
inline constexpr bool is_trivially_destructible_v = __is_trivially_destructible(T);
#else
inline constexpr bool is_trivially_destructible_v = __has_trivial_destructor(T);
#endif

template <typename T>
struct make_unsigned : conditional<sizeof(T) <= 2, conditional_t<sizeof(T) == 1, uint8_t, uint16_t>,
                                   conditional_t<sizeof(T) == 4, uint32_t, uint64_t>> {};
template <typename T>
using make_unsigned_t = typename make_unsigned<T>::type;

template <typename T>
constexpr remove_reference_t<T>&& move(T&& x) {
  return static_cast<remove_reference_t<T>&&>(x);
}
template <typename T>
constexpr T&& forward(remove_reference_t<T>& x) {
  return static_cast<T&&>(x);
}
template <typename T, typename U = T>
constexpr T exchange(T& x, U&& next) {
  T old = std::move(x);
  x = std::forward<U>(next);
  return old;
}
template <typename T>
constexpr void swap(T& a, T& b) {
  a = std::exchange(b, T(std::move(a)));
}

template <size_t... kIndices>
struct index_sequence {};
template <size_t kCount, size_t... kLast>
struct counted : counted<kCount - 1, kCount - 1, kLast...> {};
template <size_t... kAll>
struct counted<0, kAll...> : type_identity<index_sequence<kAll...>> {};
template <size_t kCount>
using make_index_sequence = typename counted<kCount>::type;
template <typename... Types>
using index_sequence_for = make_index_sequence<sizeof...(Types)>;

template <typename T>
constexpr T* launder(T* p) {
  return __builtin_launder(p);
}
template <size_t kBytes, typename T>
[[gnu::always_inline]] inline T* assume_aligned(T* p) {
  return static_cast<T*>(__builtin_assume_aligned(p, kBytes));
}

// The result of a defaulted comparison of integers.
struct strong_ordering {
  static const strong_ordering less, equal, greater;
  constexpr bool operator==(int zero) const { return sign == zero; }

  signed char sign;
};
inline constexpr strong_ordering strong_ordering::less{-1};
inline constexpr strong_ordering strong_ordering::equal{0};
inline constexpr strong_ordering strong_ordering::greater{1};

template <typename T>
class atomic {
 public:
  static constexpr bool is_always_lock_free = __atomic_always_lock_free(sizeof(T), nullptr);
  T fetch_add(T x) { return __atomic_fetch_add(&value_, x, __ATOMIC_SEQ_CST); }

 private:
  T value_{};
};

}  // namespace ingot_subset
}  // namespace std
