#include "tools/export/kernel_sets.h"

#include <algorithm>
#include <span>

namespace ingot::tools {
namespace {

// clang-format off
// The layers of a quantised model.
constexpr std::string_view kQuantizedEntries[] = {
    "conv_i8",
    "depthwise_i8",
    "elementwise_qadd_i8", "elementwise_qsub_i8", "elementwise_qmul_i8", "elementwise_qprelu_i8",
    "elementwise_qdiv_i8", "elementwise_qsquared_difference_i8", "elementwise_rescale_i32",
    "elementwise_over_root_i32",
    "matmul_i8", "matmul_i8_i32",
    "pool_max_i8", "pool_mean_i8", "pool_scaled_mean_i8",
    "recurrent_lstm_cell_i16", "recurrent_lstm_hidden_i8",
    "reduce_qsum_i8", "reduce_accumulate_i8",
    "resize_i8", "resize_fixed_i8",
    "softmax_i8", "softmax_log_i8",
};

// The layers of a float model.
constexpr std::string_view kFloatEntries[] = {
    "bucketize_f32_i32", "bucketize_f32_i64",
    "conv_f32", "conv_winograd_in_f32", "conv_winograd_out_f32", "conv_winograd2_in_f32",
    "conv_winograd2_out_f32",
    "depthwise_f32",
    "elementwise_prelu_f32", "elementwise_hard_swish_f32", "elementwise_abs_f32",
    "elementwise_sqrt_f32", "elementwise_exp_f32", "elementwise_log_f32",
    "elementwise_tanh_f32", "elementwise_erf_f32", "elementwise_floor_f32", "elementwise_ceil_f32",
    "elementwise_pow_f32", "elementwise_sin_f32", "elementwise_cos_f32", "elementwise_tan_f32",
    "elementwise_asin_f32", "elementwise_acos_f32", "elementwise_atan_f32", "elementwise_sinh_f32",
    "elementwise_cosh_f32", "elementwise_asinh_f32", "elementwise_acosh_f32",
    "elementwise_atanh_f32", "elementwise_rem_f32", "elementwise_mod_f32", "elementwise_sign_f32",
    "elementwise_cast_f16_f32", "elementwise_cast_f32_f16",
    "forest_f32",
    "gather_bags_f32_i32", "gather_bags_f32_i64", "gather_bags_f16_i32", "gather_bags_f16_i64",
    "matmul_f32",
    "pool_max_f32", "pool_mean_f32",
    "recurrent_lstm_cell_f32", "recurrent_lstm_hidden_f32", "recurrent_gru_f32",
    "reduce_mean_f32", "reduce_sum_f32", "reduce_prod_f32",
    "reduce_accumulate_f32",
    "resize_f32",
    "scan_sum_f32", "scan_prod_f32",
    "scatter_add_f32", "scatter_mul_f32", "scatter_min_f32", "scatter_max_f32",
    "softmax_pairs_f32",
};

// Movement, and arithmetic on indices, labels and masks, which any model may have. A quantised
// model also widens to int32 for what has no int8 kernel, such as ArgMax.
constexpr std::string_view kIntegerEntries[] = {
    "bucketize_i32_i32", "bucketize_i32_i64", "bucketize_i64_i32", "bucketize_i64_i64",
    "copy",
    "elementwise_add_i32", "elementwise_add_i64", "elementwise_sub_i32", "elementwise_sub_i64",
    "elementwise_mul_i32", "elementwise_mul_i64", "elementwise_div_i32", "elementwise_div_i64",
    "elementwise_min_i32", "elementwise_min_i64", "elementwise_max_i32", "elementwise_max_i64",
    "elementwise_clamp_i32", "elementwise_clamp_i64", "elementwise_abs_i32", "elementwise_abs_i64",
    "elementwise_pow_i32", "elementwise_pow_i64", "elementwise_bit_and_i32",
    "elementwise_bit_and_i64", "elementwise_bit_or_i32", "elementwise_bit_or_i64",
    "elementwise_bit_xor_i32", "elementwise_bit_xor_i64", "elementwise_shift_left_i32",
    "elementwise_shift_left_i64", "elementwise_shift_right_i32", "elementwise_shift_right_i64",
    "elementwise_rem_i32", "elementwise_rem_i64", "elementwise_mod_i32", "elementwise_mod_i64",
    "elementwise_sign_i32", "elementwise_sign_i64", "elementwise_equal_i32",
    "elementwise_equal_i64", "elementwise_less_i32", "elementwise_less_i64",
    "elementwise_less_equal_i32", "elementwise_less_equal_i64", "elementwise_not_bool",
    "elementwise_and_bool", "elementwise_or_bool", "elementwise_xor_bool", "elementwise_select_8",
    "elementwise_select_16", "elementwise_select_32", "elementwise_select_64",
    "elementwise_cast_i64_i32", "elementwise_cast_i64_bool", "elementwise_cast_i32_i64",
    "elementwise_cast_i32_i8", "elementwise_cast_i32_u8", "elementwise_cast_i32_i16",
    "elementwise_cast_i32_u16", "elementwise_cast_i32_bool", "elementwise_cast_i8_i32",
    "elementwise_cast_u8_i32", "elementwise_cast_i16_i32", "elementwise_cast_u16_i32",
    "elementwise_cast_bool_i32", "elementwise_cast_bool_i64", "elementwise_min_i8",
    "elementwise_max_i8", "elementwise_lookup_8",
    "gather_i32", "gather_i64",
    "reduce_sum_i32", "reduce_sum_i64", "reduce_prod_i32", "reduce_prod_i64", "reduce_min_i32",
    "reduce_min_i64", "reduce_max_i32", "reduce_max_i64", "reduce_argmin_i32", "reduce_argmin_i64",
    "reduce_argmax_i32", "reduce_argmax_i64",
    "scan_sum_i32", "scan_sum_i64", "scan_prod_i32", "scan_prod_i64",
    "scatter_8", "scatter_16", "scatter_32", "scatter_64", "scatter_add_i32", "scatter_add_i64",
    "scatter_mul_i32", "scatter_mul_i64", "scatter_min_i32", "scatter_min_i64", "scatter_max_i32",
    "scatter_max_i64",
    "topk_i32", "topk_i64",
};

// What passes between floats and integers, and the float arithmetic that a quantised model has at
// its ends, such as the scaling of pixels or a softmax of its scores.
constexpr std::string_view kConversionEntries[] = {
    "elementwise_add_f32", "elementwise_sub_f32", "elementwise_mul_f32", "elementwise_div_f32",
    "elementwise_min_f32", "elementwise_max_f32", "elementwise_clamp_f32", "elementwise_chain_f32",
    "elementwise_round_f32", "elementwise_equal_f32", "elementwise_less_f32",
    "elementwise_less_equal_f32", "elementwise_cast_f32_i32", "elementwise_cast_f32_i64",
    "elementwise_cast_f32_bool", "elementwise_cast_i64_f32", "elementwise_cast_i32_f32",
    "elementwise_cast_i8_f32", "elementwise_cast_u8_f32", "elementwise_cast_bool_f32",
    "elementwise_quantize_even_i8", "elementwise_quantize_away_i8", "elementwise_quantize_even_u8",
    "elementwise_quantize_away_u8", "elementwise_dequantize_i8", "elementwise_dequantize_u8",
    "elementwise_dequantize_i32", "elementwise_sigmoid_f32",
    "reduce_min_f32", "reduce_max_f32", "reduce_argmin_f32", "reduce_argmax_f32",
    "softmax_f32",
    "topk_f32",
};
// clang-format on

// Entries, and the kinds of model that may need them.
struct KernelGroup {
  bool is_for_int8;
  bool is_for_float32;
  std::span<const std::string_view> entries;
};

// Each kernel is in one of these, which tests/python/kernel_sets_test.py checks.
constexpr KernelGroup kKernelGroups[] = {
    {.is_for_int8 = true, .is_for_float32 = false, .entries = kQuantizedEntries},
    {.is_for_int8 = false, .is_for_float32 = true, .entries = kFloatEntries},
    {.is_for_int8 = true, .is_for_float32 = true, .entries = kIntegerEntries},
    {.is_for_int8 = true, .is_for_float32 = true, .entries = kConversionEntries}};

}  // namespace

bool is_in_set(const Kernel& kernel, std::string_view set) {
  if (set == "all" || set == kernel.family() || set == kernel.name) return true;
  return std::ranges::any_of(kKernelGroups, [&](const KernelGroup& group) {
    return (set == "int8" ? group.is_for_int8 : set == "float32" && group.is_for_float32) &&
           std::ranges::count(group.entries, kernel.name) != 0;
  });
}

}  // namespace ingot::tools
