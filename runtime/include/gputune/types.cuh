/* The element type of a kernel's argument, which decides how results are compared. */
#pragma once
#pragma GCC system_header
#include "abi.h"
#include <type_traits>

struct __half;
struct __half2;
struct __nv_bfloat16;
struct __nv_bfloat162;

namespace gputune {

template <class T> T without_qualifiers(T); /* std::decay would keep __restrict__ */
template <class T> using plain = decltype(gputune::without_qualifiers(std::declval<T &>()));

template <gputune_type Type> using type_is = std::integral_constant<gputune_type, Type>;

constexpr gputune_type integer_type(bool is_signed, size_t size) {
    return gputune_type((is_signed ? GPUTUNE_INT8 : GPUTUNE_UINT8) + (size >= 2) + (size >= 4) + (size >= 8));
}

template <class T, class = void> struct element : type_is<GPUTUNE_OPAQUE> {};
template <class T>
struct element<T, typename std::enable_if<std::is_integral<T>::value || std::is_enum<T>::value>::type>
    : type_is<integer_type(!std::is_unsigned<T>::value, sizeof(T))> {};
template <> struct element<float> : type_is<GPUTUNE_FLOAT> {};
template <> struct element<double> : type_is<GPUTUNE_DOUBLE> {};
template <> struct element<__half> : type_is<GPUTUNE_HALF> {};
template <> struct element<__half2> : type_is<GPUTUNE_HALF> {};
template <> struct element<__nv_bfloat16> : type_is<GPUTUNE_BFLOAT16> {};
template <> struct element<__nv_bfloat162> : type_is<GPUTUNE_BFLOAT16> {};

#define GPUTUNE_VECTORS_OF(name, scalar)                                                                               \
    template <> struct element<name##1> : element<scalar> {};                                                          \
    template <> struct element<name##2> : element<scalar> {};                                                          \
    template <> struct element<name##3> : element<scalar> {};                                                          \
    template <> struct element<name##4> : element<scalar> {};
GPUTUNE_VECTORS_OF(float, float)
GPUTUNE_VECTORS_OF(double, double)
GPUTUNE_VECTORS_OF(int, int)
GPUTUNE_VECTORS_OF(uint, unsigned)
#undef GPUTUNE_VECTORS_OF
#if CUDART_VERSION >= 13000
template <> struct element<double4_16a> : element<double> {};
template <> struct element<double4_32a> : element<double> {};
#endif

/* The standard library's, Thrust's and libcu++'s complex numbers, without including any of them. */
template <template <class> class Complex, class T>
struct element<Complex<T>, decltype(void(std::declval<Complex<T>>().imag()))> : element<T> {};

template <class T, class = void> struct is_complete : std::false_type {};
template <class T> struct is_complete<T, decltype(void(sizeof(T)))> : std::true_type {};

/* It holds its elements side by side, as a vector, a string or a span does. */
template <class T, class = void> struct is_container : std::false_type {};
template <class T>
struct is_container<T, typename std::enable_if<std::is_pointer<decltype(std::declval<T &>().data())>::value &&
                                               std::is_integral<decltype(std::declval<T &>().size())>::value>::type>
    : is_complete<typename std::remove_pointer<decltype(std::declval<T &>().data())>::type> {};

template <class T> using element_of = element<typename std::remove_cv<typename std::remove_all_extents<T>::type>::type>;

} // namespace gputune
