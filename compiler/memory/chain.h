// A chain is a sequence of consecutive steps that run interleaved, with nothing computed twice.
// Each step is cut into bands. A band computes a few consecutive rows of the step's output, and its
// height is its number of rows.
//
// A tensor that is written and read only within the chain never exists whole. It needs just a line
// buffer, which holds the rows from the oldest that a reader still needs to the newest. When a line
// buffer is full, it slides: the rows that are still needed are copied to its front.
//
// chain.cpp, chain_estimate.cpp and chain_emit.cpp each open with a worked example.
#pragma once

#include "compiler/program/program.h"

namespace ingot {

// The facts about a program that all of its chains need, computed once.
struct ChainContext {
  ChainContext(const Program& whole, std::size_t word_size);

  const Program& program;
  // Every band must write whole words of this many bytes: 4 for shaders, and otherwise 1.
  std::size_t word_bytes;
  // The maximum number of bands for one step, which keeps the plan of a huge graph to a bounded
  // size.
  std::uint32_t most_bands;

  // How the program's steps use one buffer. Steps are given by their indices.
  struct Use {
    std::vector<std::size_t> writers;
    // The last step to read the buffer. SIZE_MAX if the buffer outlives the run or is outside the
    // arena.
    std::size_t last_reader = 0;
    // Whether all of the buffer's writers split into the same rows, and those rows fill the buffer
    // from start to end.
    bool is_written_in_order = true;
    bool is_input = false;
  };
  std::vector<Use> uses;  // Indexed by buffer.
};

// One chain of steps. It starts empty, and `extend` adds one step at a time.
class Chain {
 public:
  // The RAM and the time that a chain is expected to need. The byte counts are optimistic, and are
  // in addition to the bytes that are live after the chain's last step, so they may be negative.
  struct Estimate {
    // The bytes needed if the chain's outputs can reuse the consumed rows of any tensor that the
    // chain reads.
    std::int64_t bytes_with_any_overlap;
    // The bytes needed if the chain's outputs can reuse only the consumed rows of the plan's
    // inputs.
    std::int64_t bytes_with_input_overlap;
    // Roughly the number of instructions that the bands and slides add to a run.
    std::uint64_t cost;
  };

  // Makes an empty chain that will start at step `first`.
  Chain(const ChainContext& context, std::size_t first)
      : context_(context), first_(first), end_(first) {}

  // Adds the program's next step to the chain. Returns false if that step cannot join, and the
  // chain must then be discarded.
  bool extend();
  std::size_t end() const { return end_; }
  // Returns the range of band heights that are worth trying. A lower height is raised anyway to
  // respect `ChainContext::most_bands`, and a greater one cuts the steps no differently.
  Range useful_heights() const;

  Estimate estimate(std::uint32_t height) const;
  // Returns a lower bound on `estimate(height).cost`, and is much quicker than `estimate`.
  std::uint64_t least_cost(std::uint32_t height) const;
  // Appends the chain's bands, and the copies that slide its line buffers, to the steps of `into`.
  // `into` must have a copy of the program's buffers. Each buffer that becomes a line buffer is
  // shrunk there.
  void emit(std::uint32_t height, Program& into) const;

 private:
  // One input of a stage: the stream that the stage reads, the input's byte offset in that stream's
  // buffer, and the bytes that each row reads.
  struct Need {
    std::size_t stage;
    std::size_t stream;
    std::size_t offset;
    RowSpan span;
  };
  // A stage is the chain's steps that write one buffer: a single layer, or all the copies of a
  // concatenation.
  struct Stage {
    std::vector<const Step*> steps;
    const Rows* rows;
    std::size_t output;
    std::vector<Need> needs;
  };
  // A stream is the range of bytes of one buffer that the chain reads or writes. `writer` is the
  // stage that writes the stream, and is empty if the data comes from outside the chain.
  struct Stream {
    std::size_t buffer;
    std::size_t begin;
    std::size_t end;
    std::optional<std::size_t> writer;
    std::vector<Need> readers;
  };
  struct Band {
    std::size_t stage;
    Range rows;
    // Byte offsets in the stage's output tensor. The band writes from `from` to before `to`.
    // Readers still need the earlier bytes from `kept_from` on.
    std::size_t kept_from;
    std::size_t from;
    std::size_t to;
  };
  struct LineBuffer {
    std::size_t bytes = 0;  // Zero if the stream has no line buffer.
    // Whether some band must keep earlier rows. If not, the line buffer is empty before every band
    // that writes it.
    bool slides = false;
  };
  // For each stage, the number of rows that it has computed so far.
  using Progress = std::vector<std::uint32_t>;

  std::size_t stream_for(const Access& access);
  const ChainContext::Use& use_of(const Stream& stream) const {
    return context_.uses[stream.buffer];
  }
  bool dies_within(const Stream& stream) const { return use_of(stream).last_reader < end_; }
  // Returns the offset up to which `stream` has been written, given the rows in `done`.
  std::size_t written(const Stream& stream, const Progress& done) const;
  // Returns the offset of the first byte of `stream` that a reader still needs, or `written` if
  // that is lower.
  std::size_t oldest_needed(const Stream& stream, const Progress& done) const;
  // Appends the next band of stage `index` to `bands`, after any bands of earlier stages that its
  // first row needs, and updates `done`.
  void run_band(std::size_t index, std::uint32_t height, Progress& done,
                std::vector<Band>& bands) const;
  std::vector<Band> schedule(std::uint32_t height) const;
  std::vector<LineBuffer> size_line_buffers(const std::vector<Band>& bands) const;

  const ChainContext& context_;
  std::size_t first_;
  std::size_t end_;
  std::vector<Stage> stages_;
  std::vector<Stream> streams_;
};

}  // namespace ingot
