// Finds the fewest tensors that separate a model's refused nodes from its layers.
//
// A detector's post-processing often fans out into hundreds of nodes before the first refused one.
// The tensors that the refused nodes read would then make a useless list of flags. A minimum cut
// goes back to where the graph is narrowest, but never past a layer:
//
//   conv -> scores -> slice 0  -> NonZero          --output scores
//                  -> slice 1  -> NonZero
#include "compiler/import/cuts.h"

#include <algorithm>
#include <deque>
#include <set>

#include "host/print.h"

namespace ingot {
namespace {

using Names = std::vector<std::string>;
using Outcome = ImportLog::Outcome;

// A flow network in which each tensor can carry one unit, and the nodes between them any amount.
class Network {
 public:
  explicit Network(const ImportLog& log) : log_(log) {}

  void add_node(const Names& from, const Names& to) {
    const std::size_t node = add_vertex();
    for (const std::string& name : from) connect(entrance_of(name) + 1, node, kAnyAmount);
    for (const std::string& name : to) connect(node, entrance_of(name), kAnyAmount);
  }
  void add_source(const std::string& name) { connect(kSource, entrance_of(name), kAnyAmount); }
  void add_sink(const std::string& name) { connect(entrance_of(name) + 1, kSink, kAnyAmount); }

  // Returns the smallest set of tensors that meets every path from a source to a sink, and of those
  // sets the one nearest to the sources. Returns nothing if it is too large to serve as advice.
  Names minimum_cut() {
    constexpr int kMostTensors = 32;
    for (int flow = 0; flow <= kMostTensors; ++flow) {
      const std::vector<std::size_t> arrived_by = search();
      if (arrived_by[kSink] == kUnreached) return full_tensors(arrived_by);
      for (std::size_t at = kSink; at != kSource; at = edges_[arrived_by[at] ^ 1].to) {
        --edges_[arrived_by[at]].room;
        ++edges_[arrived_by[at] ^ 1].room;
      }
    }
    return {};
  }

 private:
  static constexpr std::size_t kSource = 0;
  static constexpr std::size_t kSink = 1;
  static constexpr std::size_t kUnreached = SIZE_MAX;
  static constexpr int kAnyAmount = 1000;

  // Edges come in pairs, so that the reverse of edge e is e ^ 1.
  struct Edge {
    std::size_t to;
    int room;
  };

  std::size_t add_vertex() {
    leaving_.emplace_back();
    return leaving_.size() - 1;
  }
  void connect(std::size_t from, std::size_t to, int room) {
    leaving_[from].push_back(edges_.size());
    leaving_[to].push_back(edges_.size() + 1);
    edges_.insert(edges_.end(), {{to, room}, {from, 0}});
  }
  // A tensor is two vertices, its entrance and then its exit, with an edge of one unit between.
  std::size_t entrance_of(const std::string& name) {
    const auto [known, is_new] = entrances_.try_emplace(name, leaving_.size());
    if (is_new) {
      leaving_.resize(leaving_.size() + 2);
      connect(known->second, known->second + 1, log_.sequences.contains(name) ? kAnyAmount : 1);
    }
    return known->second;
  }

  // Returns, for each vertex, the edge by which a breadth-first search from the source reaches it.
  std::vector<std::size_t> search() const {
    std::vector<std::size_t> arrived_by(leaving_.size(), kUnreached);
    arrived_by[kSource] = 0;
    for (std::deque<std::size_t> pending{kSource}; !pending.empty(); pending.pop_front()) {
      for (const std::size_t edge : leaving_[pending.front()]) {
        const auto [to, room] = edges_[edge];
        if (room == 0 || arrived_by[to] != kUnreached) continue;
        arrived_by[to] = edge;
        pending.push_back(to);
      }
    }
    return arrived_by;
  }

  Names full_tensors(const std::vector<std::size_t>& arrived_by) const {
    std::map<std::size_t, std::string> in_order;
    for (const auto& [name, entrance] : entrances_) {
      if (arrived_by[entrance] != kUnreached && arrived_by[entrance + 1] == kUnreached)
        in_order[entrance] = name;
    }
    Names names;
    for (const auto& [entrance, name] : in_order) names.push_back(name);
    return names;
  }

  std::vector<std::vector<std::size_t>> leaving_{2};
  const ImportLog& log_;
  std::vector<Edge> edges_;
  std::map<std::string, std::size_t> entrances_;
};

bool any_in(const Names& names, const std::set<std::string>& set) {
  return std::ranges::any_of(names, [&](const std::string& name) { return set.contains(name); });
}

// Returns whether each node is a refused one that comes before all the layers that it is connected
// to. Such a node is pre-processing.
std::vector<bool> find_preprocessing(const ImportLog& log) {
  std::vector<bool> is_early(log.nodes.size());
  std::set<std::string> before_layer;
  for (std::size_t i = log.nodes.size(); i-- > 0;) {
    const ImportLog::Entry& node = log.nodes[i];
    is_early[i] = node.outcome == Outcome::kRefused && any_in(node.outputs, before_layer);
    if (node.is_layer || any_in(node.outputs, before_layer))
      before_layer.insert(node.inputs.begin(), node.inputs.end());
  }
  std::set<std::string> after_layer;
  for (std::size_t i = 0; i < log.nodes.size(); ++i) {
    const ImportLog::Entry& node = log.nodes[i];
    if (!node.is_layer && !any_in(node.inputs, after_layer)) continue;
    after_layer.insert(node.outputs.begin(), node.outputs.end());
    is_early[i] = false;
  }
  return is_early;
}

Names inputs_after(const ImportLog& log, const std::vector<bool>& is_early) {
  Network network(log);
  for (std::size_t i = 0; i < log.nodes.size(); ++i) {
    const ImportLog::Entry& node = log.nodes[i];
    network.add_node(node.inputs, node.outputs);
    for (const std::string& name : is_early[i] ? node.outputs : Names()) network.add_source(name);
    for (const std::string& name : node.is_layer ? node.inputs : Names()) network.add_sink(name);
  }
  for (const std::string& name : log.outputs) network.add_sink(name);
  return network.minimum_cut();
}

// Returns the outputs of the part of the model that does not depend on a refused node, apart from
// the pre-processing. The network runs backwards, from those nodes to the layers.
Names outputs_before(const ImportLog& log, const std::vector<bool>& is_early) {
  Network network(log);
  std::set<std::string> lost;
  for (std::size_t i = 0; i < log.nodes.size(); ++i) {
    const ImportLog::Entry& node = log.nodes[i];
    if ((node.outcome == Outcome::kRefused && !is_early[i]) || any_in(node.inputs, lost)) {
      for (const std::string& name : node.inputs) {
        if (!lost.contains(name)) network.add_source(name);
      }
      lost.insert(node.outputs.begin(), node.outputs.end());
    } else {
      network.add_node(node.outputs, node.inputs);
      for (const std::string& name : node.is_layer ? node.outputs : Names()) network.add_sink(name);
    }
  }
  if (lost.empty()) return log.outputs;
  for (const std::string& name : log.inputs) network.add_sink(name);
  Names outputs = log.outputs;
  std::erase_if(outputs, [&](const std::string& name) { return lost.contains(name); });
  for (const std::string& name : network.minimum_cut()) {
    if (std::ranges::count(log.inputs, name) + std::ranges::count(outputs, name) == 0)
      outputs.push_back(name);
  }
  return outputs;
}

// Returns " FLAG NAME" for each of `names`, in a form that a POSIX shell passes on unchanged.
std::string flags_for(std::string_view flag, const Names& names) {
  std::string flags;
  for (const std::string& name : names) {
    const bool is_plain = std::ranges::all_of(name, [](unsigned char c) {
      return std::isalnum(c) != 0 ||
             std::string_view("_-./:@").find(static_cast<char>(c)) != std::string_view::npos;
    });
    std::string word;
    for (const char c : printable(name)) word += c == '\'' ? R"('\'')" : std::string(1, c);
    flags += fmt::format(" {0}{1}{2}{3}{2}", flag, name.starts_with('-') ? '=' : ' ',
                         is_plain ? "" : "'", word);
  }
  return flags;
}

std::string advise_cuts(const ImportLog& log) {
  const std::vector<bool> is_early = find_preprocessing(log);
  const Names inputs = inputs_after(log, is_early);
  Names outputs = outputs_before(log, is_early);
  if (outputs.empty() || (inputs.empty() && std::ranges::count(is_early, true) != 0)) return "";
  if (outputs == log.outputs) outputs.clear();
  if (inputs.empty() && outputs.empty()) return "";
  std::string advice = fmt::format("\nTo compile the part of the model {} them, give{}{}",
                                   inputs.empty()    ? "before"
                                   : outputs.empty() ? "after"
                                                     : "between",
                                   flags_for("--input", inputs), flags_for("--output", outputs));
  for (const std::string& name : inputs) {
    if (log.shapeless.contains(name))
      advice += fmt::format(
          "\nThe file does not declare '{0}', so add its shape, as in --shape {0}=1x40. If it is "
          "not "
          "float32, name its type too, as in --input {0}:int64.",
          printable(name));
  }
  return advice;
}

}  // namespace

void throw_if_refused(const std::string& input_problems, const Refusals& refusals,
                      const ImportLog& log) {
  if (refusals.empty()) return require(input_problems.empty(), "{}", input_problems);
  std::string message = (input_problems.empty() ? "" : input_problems + "\n") + refusals.message();
  if (const auto unchecked =
          std::ranges::count(log.nodes, Outcome::kUnchecked, &ImportLog::Entry::outcome)) {
    message += fmt::format("\nOnly the operator was checked in {} whose shapes are not known yet.",
                           count_of(static_cast<std::uint64_t>(unchecked), "other node"));
  }
  throw Error(message + advise_cuts(log));
}

}  // namespace ingot
