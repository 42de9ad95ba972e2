#pragma once

#include "federate/site.hpp"
#include "study/site_store.hpp"

namespace varfed::native {

/// Connects `site` to its aggregator, again and again, until it is over. Says how it is going.
void attend(federate::StudySite& site, const federate::Study& study, size_t planned_sums,
            SiteStore& store, const std::string& authorities);

}  // namespace varfed::native
