#pragma once

#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <dbn/base/function_ref.hpp>
#include <dbn/spec/node.hpp>

namespace dbn {

struct Range {
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
  bool above_lowest = false;  ///< `lowest` itself is outside
  bool below_highest = false;
};

/// Settings declare each key once, in a member `void declare(Options&)`. Parsing, the effective
/// settings and the reference page all come from that. A value's default is what it holds already;
/// an empty optional is "auto", chosen later from the data.
class Options {
 public:
  using Text = std::string_view;
  using Declare = FunctionRef<void(Options&)>;

  virtual ~Options() = default;

  void add(Text key, bool& value, Text help);
  void add(Text key, std::optional<bool>& value, Text help);
  void add(Text key, Index& value, Range range, Text help);
  void add(Text key, std::optional<Index>& value, Range range, Text help);
  void add(Text key, double& value, Range range, Text help);
  void add(Text key, std::optional<double>& value, Range range, Text help);
  void add(Text key, std::string& value, Text help);
  /// A single value stands for a list of one.
  void add(Text key, std::vector<std::string>& values, Text help);
  void add(Text key, std::vector<Index>& values, Range range, Text help);
  /// A value that its owner reads itself. `form` describes it in the reference.
  void add(Text key, Node& value, Text form, Text help);
  virtual void section(Text key, Declare declare, Text help) = 0;

  /// `names` follow the order of the enumerators.
  template <class Enum>
  void choice(Text key, Enum& value, std::initializer_list<Text> names, Text help) {
    auto chosen = static_cast<Index>(value);
    add_choice(key, chosen, names, help);
    value = static_cast<Enum>(chosen);
  }

 protected:
  /// One declared key, whatever its type.
  struct Option {
    Text key;
    Text form;  ///< "a number above 0"
    Text help;
    const Node& value;
    /// Stores what was given and returns null, or returns the part that is not of the form.
    FunctionRef<const Node*(const Node& given)> assign;
  };

  virtual void visit(const Option& option) = 0;

 private:
  void add_choice(Text key, Index& chosen, std::initializer_list<Text> names, Text help);

  template <class Value, class Form>
  void add_value(Text key, Value& value, const Form& form, Text help);
};

/// Reads a map (null counts as empty) into the declared values, and leaves the others as they are.
/// `section` names the map in errors; it is empty for the top level. To say where an unknown key
/// belongs, the declared sections are searched, and `elsewhere`, whose keys count as top-level.
void read_options(const Node& map, std::string_view section, Options::Declare declare,
                  const std::vector<Options::Declare>& elsewhere = {});

/// The declared values as a map that read_options() reads back. Empty ones are left out.
Node write_options(Options::Declare declare);

/// The declared keys as Markdown tables of key, values, default and meaning.
std::string document_options(Options::Declare declare);

}  // namespace dbn
