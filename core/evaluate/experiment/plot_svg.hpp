#pragma once

#include <string>
#include <string_view>

#include "evaluate/experiment/findings.hpp"

namespace varfed {

/// An <svg> element, with classes for the style sheet of findings_html.
std::string plot_svg(const Plot& plot);

/// Text that stays text in HTML and SVG.
std::string escape_markup(std::string_view plain);

}  // namespace varfed
