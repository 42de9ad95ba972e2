#pragma once

#include <string>
#include <string_view>

#include "research/experiment/findings.hpp"

namespace varfed::research {

/// An <svg> element, with classes for the style sheet of findings_html.
std::string plot_svg(const Plot& plot);

/// Text that stays text in HTML and SVG.
std::string escape_markup(std::string_view plain);

}  // namespace varfed::research
