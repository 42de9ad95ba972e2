#include "pack/info.hpp"

#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "base/strings.hpp"

namespace varfed::pack {

std::string pack_info_text(const Pack& pack) {
  std::string out;
  const auto line = [&](std::string_view label, std::string_view value) {
    out += text("{:<14}{}\n", label, value.empty() ? "none" : value);
  };
  int64_t length = 0;
  for (const Contig& contig : pack.contigs()) length += contig.length;
  line("Build", pack.build().empty() ? "not recognised" : pack.build());
  line("Fingerprint", pack.fingerprint());
  line("For studies", pack.reference_fingerprint());
  line("Size", text("{:.1f} MB", static_cast<double>(pack.size()) / 1e6));
  line("Contigs", text("{}, of {} bases in all{}", pack.contigs().size(), length,
                       pack.is_cut_to_regions() ? ", cut to regions" : ""));
  line("Transcripts",
       text("{}{}", pack.transcript_count(),
            pack.is_partial() ? "; a partial pack, without sequence for many genes" : ""));
  if (pack.bare_gene_count() > 0)
    line("Other genes", text("{}, without transcripts", pack.bare_gene_count()));
  line("Tracks", join(pack.tracks(), ", "));
  line("Intervals", join(pack.interval_sets(), ", "));
  line("Gene columns", join(pack.gene_columns(), ", "));
  line("Frequencies", pack.has_frequencies() ? "yes" : "");
  line("ClinVar", pack.clinvar_date());
  for (const PackSource& source : pack.sources()) {
    line("Source", text("{}: {}, SHA-256 {}", source.role, source.name, source.sha256));
  }
  return out;
}

std::string pack_info_json(const Pack& pack) {
  using Json = nlohmann::ordered_json;
  Json contigs = Json::array();
  for (const Contig& contig : pack.contigs()) {
    contigs.push_back({{"name", contig.name}, {"length", contig.length}});
  }
  Json sources = Json::array();
  for (const PackSource& source : pack.sources()) {
    sources.push_back({{"role", source.role}, {"name", source.name}, {"sha256", source.sha256}});
  }
  const Json info = {{"build", pack.build()},
                     {"fingerprint", pack.fingerprint()},
                     {"referenceFingerprint", pack.reference_fingerprint()},
                     {"size", pack.size()},
                     {"contigs", contigs},
                     {"transcripts", pack.transcript_count()},
                     {"cutToRegions", pack.is_cut_to_regions()},
                     {"tracks", pack.tracks()},
                     {"intervalSets", pack.interval_sets()},
                     {"geneColumns", pack.gene_columns()},
                     {"frequencies", pack.has_frequencies()},
                     {"clinvarDate", pack.clinvar_date()},
                     {"partial", pack.is_partial()},
                     {"sources", sources}};
  return info.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace varfed::pack
