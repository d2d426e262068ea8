// Formats integers, names and statuses as text.
#include <ingot/text.h>

#include <algorithm>
#include <array>

namespace ingot {
namespace {

// Returns the text that precedes `status.value` in an error message, or an empty string if the
// message does not show the value.
const char* label_of_value(Status status) {
  switch (status.code) {
    case Code::kPlanTruncated: return status.value != 0 ? "bytes expected: " : "";
    case Code::kPlanTooNew: return "format version ";
    case Code::kTooMuchWork: return "its work is ";
    case Code::kArenaTooSmall:
    case Code::kWrongBuffer:
    case Code::kStateTooSmall: return "bytes needed: ";
    case Code::kStoreTooSmall: return "bytes available: ";
    case Code::kStoreFault: return status.value != 0 ? "errno " : "";
    case Code::kNoSuchInput: return "inputs: ";
    case Code::kWrongInputSize: return "elements expected: ";
    case Code::kIndexOutOfRange: return "the index is ";
    case Code::kBadOffset: return "the offset is ";
    case Code::kTooManyTurns: return "--max-turns is ";
    case Code::kOldCounter: return "the least is ";
    case Code::kTooFewBindings: return "needed: ";
    case Code::kInputNotBound:
    case Code::kInputIsReadOnly: return "input ";
    case Code::kOutputNotBound:
    case Code::kOutputDiverged: return "output ";
    default: return "";
  }
}

// Divides `number` by ten in place, and returns the remainder. It works on 16 bits at a time,
// because a 64-bit division would link a 700-byte library routine on a microcontroller.
std::uint32_t divide_by_ten(std::uint64_t& number) {
  std::uint32_t remainder = 0;
  for (int piece = 0; piece < 4; ++piece) {
    remainder = remainder << 16 | static_cast<std::uint32_t>(number >> 48);
    number = number << 16 | remainder / 10;
    remainder %= 10;
  }
  return remainder;
}

}  // namespace

void TextBuffer::write(std::string_view text) {
  const std::size_t count = std::min(text.size(), storage_.size() - size_);
  std::copy_n(text.begin(), count, storage_.data() + size_);
  size_ += count;
}

TextSink& operator<<(TextSink& sink, std::string_view text) {
  sink.write(text);
  return sink;
}

TextSink& operator<<(TextSink& sink, Quoted name) {
  sink << "'";
  const char* clean = name.text.data();
  for (const char& character : name.text) {
    const auto code = static_cast<unsigned char>(character);
    if (code >= ' ' && code != '#' && code != 0x7F) continue;
    sink << std::string_view(clean, &character) << "?";
    clean = &character + 1;
  }
  return sink << std::string_view(clean, name.text.data() + name.text.size()) << "'";
}

void write_integer(TextSink& sink, std::int64_t value) {
  std::array<char, 20> text{};
  char* const end = text.data() + text.size();
  char* first = end;
  auto magnitude = static_cast<std::uint64_t>(value);
  if (value < 0) magnitude = -magnitude;
  do {
    *--first = static_cast<char>('0' + divide_by_ten(magnitude));
  } while (magnitude != 0);
  if (value < 0) *--first = '-';
  sink << std::string_view(first, end);
}

void describe(TextSink& sink, Status status, const Plan* plan) {
  if (status.step != Status::kNoStep) {
    sink << "step " << status.step;
    if (plan != nullptr && status.step < plan->step_count()) {
      const StepInfo step = plan->step(status.step);
      sink << " " << Quoted{step.name} << " (" << step.kernel->name << ")";
    }
    sink << ": ";
  }
  sink << to_string(status.code);
  if (status.code == Code::kLengthOutOfRange) {
    const std::int64_t length = status.value >> 32;
    const auto bound = static_cast<std::int32_t>(status.value);
    sink << " (it is " << length
         << (length < bound ? ", and must be at least " : ", and must be at most ") << bound << ")";
  }
  if (const std::string_view label = label_of_value(status); !label.empty()) {
    sink << " (" << label << status.value << ")";
  }
}

}  // namespace ingot
