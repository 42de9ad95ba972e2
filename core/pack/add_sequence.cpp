#include <array>
#include <iterator>
#include <utility>

#include "base/strings.hpp"
#include "io/sequences.hpp"
#include "pack/draft.hpp"

namespace varfed::pack {
namespace {

constexpr size_t most_contigs = 1'000'000;
/// hg19's chrM is an older sequence than the MT of genes and of most VCFs.
constexpr int64_t hg19_mitochondrion = 16571;
constexpr std::string_view hg19_mitochondrion_name = "NC_001807.4";
constexpr uint8_t not_a_base = 4;

uint8_t code_of(char letter) {
  static constexpr auto table = [] {
    std::array<uint8_t, 256> codes{};
    codes.fill(not_a_base);
    for (uint8_t code = 0; code < 4; ++code) {
      codes[uint8_t("ACGT"[code])] = codes[uint8_t("acgt"[code])] = code;
    }
    return codes;
  }();
  return table[uint8_t(letter)];
}

/// Nearly every intron starts with G and ends with G. Where many do not, the genes were made for
/// another genome, and every consequence would be wrong.
class SpliceCheck {
 public:
  void begin(std::span<const io::GeneModel> models) {
    expected_.clear();
    for (const io::GeneModel& model : models) {
      const char base = model.reverse ? 'C' : 'G';
      for (size_t exon = 1; exon < model.exons.size(); ++exon) {
        expected_.emplace_back(model.exons[exon - 1].end, base);
        expected_.emplace_back(model.exons[exon].start - 1, base);
      }
    }
    std::ranges::sort(expected_, std::greater());
    expected_.erase(std::ranges::unique(expected_).begin(), expected_.end());
  }

  void see(int64_t start, std::string_view letters) {
    for (; !expected_.empty() && expected_.back().first < start + std::ssize(letters);
         expected_.pop_back()) {
      const auto [position, base] = expected_.back();
      const char letter = to_upper(letters[static_cast<size_t>(position - start)]);
      seen_ += letter != 'N' ? 1 : 0;
      agreed_ += letter == base ? 1 : 0;
    }
  }

  void conclude(std::string_view genes, std::string_view genome) const {
    constexpr uint64_t enough = 100;
    if (seen_ < enough || agreed_ * 100 >= seen_ * 70) return;
    throw Error("{} and {} seem to be of different builds: only {}% of {} splice sites fit", genes,
                genome, agreed_ * 100 / seen_, seen_);
  }

 private:
  std::vector<std::pair<int32_t, char>> expected_;  ///< the next one last
  uint64_t seen_ = 0;
  uint64_t agreed_ = 0;
};

/// Packs one contig's bases into runs. Anything but A, C, G and T ends a run.
class BasePacker {
 public:
  explicit BasePacker(PageWriter& pages) : pages_(pages) {}

  void append(int32_t start, std::string_view letters) {
    for (size_t index = 0; index < letters.size();) {
      if (code_of(letters[index]) == not_a_base) {
        ++index;
        continue;
      }
      const int32_t position = start + static_cast<int32_t>(index);
      if (runs_.empty() || runs_.back().end != position) {
        place_ = 0;
        runs_.push_back({position, position, pages_.offset() + bytes_.size()});
      }
      for (uint8_t code = 0;
           index < letters.size() && (code = code_of(letters[index])) != not_a_base; ++index) {
        if (place_ == 0) bytes_.push_back(0);
        bytes_.back() |= static_cast<uint8_t>(code << place_);
        place_ = (place_ + 2) % 8;
      }
      runs_.back().end = start + static_cast<int32_t>(index);
    }
    if (bytes_.size() > size_t{1} << 16) {
      // The last byte may have room for more.
      pages_.write(ByteView(bytes_).first(bytes_.size() - 1));
      bytes_ = {bytes_.back()};
    }
  }

  std::vector<Run> finish() {
    pages_.write(bytes_);
    bytes_.clear();
    return std::exchange(runs_, {});
  }

 private:
  PageWriter& pages_;
  std::vector<Run> runs_;
  Bytes bytes_;
  int place_ = 0;
};

class SequenceWriter {
 public:
  SequenceWriter(PackDraft& draft, std::string_view source, const ByContig<io::GeneModel>& genes)
      : draft_(draft), source_(source), genes_(genes), packer_(draft.pages) {}

  void begin(std::string_view name) {
    end_contig();
    std::vector<Contig>& contigs = draft_.directory.contigs;
    if (contigs.size() == most_contigs)
      throw Error("{} has over {} contigs", source_, most_contigs);
    const auto id = static_cast<ContigId>(contigs.size());
    const Contig& contig = contigs.emplace_back(own_name(name));
    if (!draft_.contig_ids.emplace(contig.name, id).second) {
      throw Error("{} has contig {} twice", source_, quote(name));
    }
    draft_.listener.progress(text("Sequence: {}", contig.name));
    kept_ = draft_.kept_spans(id);
    const auto aside = draft_.set_aside.find(contig.name);
    set_aside_ = aside == draft_.set_aside.end() ? std::span<const io::Span>() : aside->second;
    const auto models = genes_.find(contig.name);
    splices.begin(models == genes_.end() ? std::span<const io::GeneModel>() : models->second);
  }

  void append(std::string_view letters) {
    Contig& contig = draft_.directory.contigs.back();
    const auto start = static_cast<int32_t>(contig.length);
    contig.length += std::ssize(letters);
    if (contig.length > io::longest_contig) {
      throw Error("{}: contig {} is over {} bases", source_, contig.name, io::longest_contig);
    }
    splices.see(start, letters);
    if (io::is_all_n(letters)) return;
    const io::Span whole{start, static_cast<int32_t>(contig.length)};
    const auto part = [&](io::Span span) {
      return letters.substr(span.start - start, span.end - span.start);
    };
    for_each_kept(kept_, whole, [&](io::Span span) { packer_.append(span.start, part(span)); });
    for_each_kept(set_aside_, whole, [&](io::Span span) {
      draft_.bases_set_aside[contig.name].push_back({span.start, std::string(part(span))});
    });
  }

  void end_contig() {
    if (draft_.directory.contigs.empty()) return;
    const Contig& contig = draft_.directory.contigs.back();
    std::vector<Run> runs = packer_.finish();
    if (contig.name == hg19_mitochondrion_name && contig.length != hg19_mitochondrion) {
      throw Error("{} has contig {} twice", source_, quote("MT"));
    }
    if (contig.name == "MT" && contig.length == hg19_mitochondrion) {
      draft_.listener.warning(text(
          "{}: left out hg19's chrM, which is not the MT that genes and most VCFs use", source_));
      runs.clear();
      draft_.bases_set_aside.erase(contig.name);
    }
    for (const Run& run : runs) draft_.bases_with_sequence += run.end - run.start;
    parts.push_back(draft_.pages.write(bytes_of(runs)));
    draft_.sequence_runs.push_back(std::move(runs));
    if (draft_.directory.build.empty() && contig.length > 0) {
      draft_.directory.build = build_of_contig(contig.name, contig.length);
    }
  }

  SpliceCheck splices;
  std::vector<Extent> parts;

 private:
  /// UCSC's newer hg19 has both mitochondrial genomes. The old one goes by its accession.
  std::string own_name(std::string_view name) {
    const std::optional<ContigId> earlier = draft_.find_contig(name);
    if (!earlier || canonical_contig(name) != "MT") return std::string(canonical_contig(name));
    Contig& first = draft_.directory.contigs[*earlier];
    if (first.length != hg19_mitochondrion) return std::string(hg19_mitochondrion_name);
    first.name = hg19_mitochondrion_name;
    draft_.contig_ids.erase("MT");
    draft_.contig_ids.emplace(first.name, *earlier);
    return "MT";
  }

  PackDraft& draft_;
  std::string_view source_;
  const ByContig<io::GeneModel>& genes_;
  BasePacker packer_;
  std::span<const io::Span> kept_;
  std::span<const io::Span> set_aside_;
};

}  // namespace

void add_sequence(PackDraft& draft, io::HashedSource& source, const ByContig<io::GeneModel>& genes,
                  std::string_view genes_name) {
  SequenceWriter writer(draft, source.name(), genes);
  const io::SequenceVisitor visitor{[&](std::string_view name) { writer.begin(name); },
                                    [&](std::string_view letters) { writer.append(letters); }};
  (source.magic() == io::two_bit_magic ? io::read_two_bit : io::read_fasta)(source, visitor);
  if (draft.directory.contigs.empty()) throw Error("{} has no sequences", source.name());
  writer.end_contig();
  writer.splices.conclude(genes_name, source.name());
  draft.add_layer(LayerKind::sequence).parts = std::move(writer.parts);
}

void add_bases_set_aside(PackDraft& draft) {
  for (const auto& [name, pieces] : draft.bases_set_aside) {
    const ContigId contig = *draft.find_contig(name);
    BasePacker packer(draft.pages);
    for (const auto& [start, letters] : pieces) packer.append(start, letters);
    std::vector<Run>& runs = draft.sequence_runs[contig];
    std::ranges::copy(packer.finish(), std::back_inserter(runs));
    std::ranges::sort(runs, {}, &Run::start);
    draft.layer(LayerKind::sequence).parts[contig] = draft.pages.write(bytes_of(runs));
  }
}

}  // namespace varfed::pack
