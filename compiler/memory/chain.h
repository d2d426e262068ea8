// Consecutive steps that run interleaved, a band of rows at a time, with nothing computed twice.
//
// A tensor that only the chain reads needs just a window: the rows from the oldest that a reader
// still needs to the newest. A step is asked for one more row, asks the steps before it for what
// that needs, and then does as many rows as it has the input for, up to the height of a band.
#pragma once

#include "compiler/program/program.h"

namespace ingot {

// What all chains of one program share.
struct ChainContext {
  ChainContext(const Program& whole, std::size_t word_size);

  const Program& program;
  // Bands write whole units of this.
  std::size_t word_bytes;
  // No step is cut into more, so that a huge graph's plan stays within bounds.
  std::uint32_t most_bands;

  struct Use {
    std::vector<std::size_t> writers;
    std::size_t last_reader = 0;  // SIZE_MAX if it outlives the run.
    // Whether its writers fill it from start to end, the same rows each.
    bool is_written_in_order = true;
    bool is_input = false;
  };
  std::vector<Use> uses;  // For each buffer.
};

class Chain {
 public:
  // The least that a chain is likely to need, beyond the bytes that are live after it.
  struct Estimate {
    // If its outputs can grow into the rows of any input that it has consumed, and if only into
    // those of the plan's inputs. Either may be negative.
    std::int64_t bytes_with_any_overlap;
    std::int64_t bytes_with_input_overlap;
    // Roughly the instructions that it adds.
    std::uint64_t cost;
  };

  // It has no steps yet.
  Chain(const ChainContext& context, std::size_t first)
      : context_(context), first_(first), end_(first) {}

  // Takes in the next step. If that cannot join, this returns false and the chain is of no more
  // use.
  bool extend();
  std::size_t end() const { return end_; }
  // Lower bands than this, or higher, make no difference.
  Range useful_heights() const;

  Estimate estimate(std::uint32_t height) const;
  // A lower bound on that estimate's cost, which is much quicker to find.
  std::uint64_t least_cost(std::uint32_t height) const;
  // Appends its bands and slides to the steps of a copy of the program, and shrinks its windows.
  void emit(std::uint32_t height, Program& into) const;

 private:
  // What one stage reads of one stream.
  struct Need {
    std::size_t stage;
    std::size_t stream;
    std::size_t offset;
    RowSpan span;
  };
  // The steps that write one buffer: a layer, or the copies of a concatenation.
  struct Stage {
    std::vector<const Step*> steps;
    const Rows* rows;
    std::size_t output;
    std::vector<Need> needs;
  };
  // The bytes of a buffer that the chain touches.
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
    // In its output: the oldest byte that is still needed, and what is written before and after it.
    std::size_t kept_from;
    std::size_t from;
    std::size_t to;
  };
  struct LineBuffer {
    std::size_t bytes = 0;  // Zero for a stream that has none.
    bool slides = false;
  };
  // For each stage, the rows that it has done.
  using Progress = std::vector<std::uint32_t>;

  std::size_t stream_for(const Access& access);
  const ChainContext::Use& use_of(const Stream& stream) const {
    return context_.uses[stream.buffer];
  }
  bool dies_within(const Stream& stream) const { return use_of(stream).last_reader < end_; }
  std::size_t written(const Stream& stream, const Progress& done) const;
  std::size_t oldest_needed(const Stream& stream, const Progress& done) const;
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
