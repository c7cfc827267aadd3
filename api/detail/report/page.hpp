#pragma once

#include <string>
#include <vector>

#include <dbn/detail/report/html.hpp>

namespace dbn::page {

/// One without a body is left out.
struct Section {
  std::string title;  ///< one word, which is also its anchor
  Html lead;
  Html body;
};

struct Headline {
  std::string name;
  std::string value;
  std::string detail;
};

struct Page {
  std::string title;
  Html subtitle;
  std::vector<Headline> headlines;
  std::vector<Section> sections;

  std::string source() const;
};

}  // namespace dbn::page
