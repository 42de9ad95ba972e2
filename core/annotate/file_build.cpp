#include "annotate/file_build.hpp"

#include "annotate/allele_stream.hpp"
#include "base/error.hpp"
#include "io/lines.hpp"
#include "io/variant_name.hpp"
#include "io/variant_reader.hpp"
#include "pack/contigs.hpp"

namespace varfed::annotate {

std::string stated_build(io::Source& file) {
  io::LineReader lines(file);
  io::VariantReader reader(lines);
  const std::string_view build = build_of(reader.header());
  if (!build.empty() || !reader.next() || reader.alleles().empty()) return std::string(build);
  const io::Allele& first = reader.alleles().front();
  const std::string named = io::VariantName::read(first.name).accession;
  return std::string(pack::build_of_contig(named.empty() ? first.chrom : named, 0));
}

bool suits_pack(io::Source& file, const pack::Pack& pack) {
  constexpr uint64_t enough_refs = 500;
  // An exome's pack can check about one variant in twenty of a genome.
  constexpr int most_records = 100'000;
  io::LineReader lines(file);
  io::VariantReader reader(lines);
  const Input input{file.name(), reader.header(), &pack};
  AlleleStream stream(input);
  for (int count = 0; count < most_records && stream.refs().checked < enough_refs; ++count) {
    if (!reader.next()) break;
    for (const io::Allele& allele : reader.alleles()) stream.annotate(allele);
  }
  try {
    stream.check_build();
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace varfed::annotate
