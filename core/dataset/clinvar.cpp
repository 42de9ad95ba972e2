#include "dataset/clinvar.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "base/strings.hpp"
#include "dataset/labels.hpp"
#include "io/vcf_record.hpp"
#include "pack/known.hpp"

namespace varfed::dataset {
namespace {

constexpr int32_t no_date = 99'99'99'99;  ///< after all others

struct Submission {
  int64_t variation = 0;
  int32_t date = no_date;  ///< YYYYMMDD
  Label label = Label::absent;
  const std::string* submitter = nullptr;
};

bool is_definite(Label label) { return label == Label::pathogenic || label == Label::benign; }

/// "Jun 29, 2015", or "-" for none.
int32_t parse_date(const io::LineReader& lines, std::string_view written) {
  if (written.empty() || written == "-") return no_date;
  std::string_view rest = written;
  const std::string_view name = take_until(rest, ' ');
  const size_t month = std::string_view("JanFebMarAprMayJunJulAugSepOctNovDec").find(name);
  const int64_t day = parse_integer(take_until(rest, ',')).value_or(0);
  const int64_t year = parse_integer(trim(rest)).value_or(0);
  if (name.size() != 3 || month == std::string_view::npos || month % 3 != 0 || day < 1 ||
      day > 31 || year < 1 || year > 9998) {
    lines.fail("{} is not a date such as 'Jun 29, 2015'", quote(written));
  }
  return static_cast<int32_t>(year * 10000 + (month / 3 + 1) * 100 + day);
}

/// Its free text has stray quotes, so it is split at tabs alone.
class Submissions {
 public:
  explicit Submissions(io::LineReader& lines) {
    std::vector<std::string_view> cells;
    std::string_view line;
    // Lines that describe each column stand above the header.
    while (cells.size() < 2 || std::ranges::count(cells, "Submitter") == 0) {
      if (!lines.next(line) || (!line.starts_with('#') && !cells.empty() && !line.empty())) {
        throw Error("{} is not ClinVar's submission_summary: it lacks that header", lines.name());
      }
      split(line.substr(line.starts_with('#') ? 1 : 0), '\t', cells);
    }
    const auto column = [&](std::string_view name) {
      const auto found = std::ranges::find(cells, name);
      if (found == cells.end()) lines.fail("the header has no {}", name);
      return static_cast<size_t>(found - cells.begin());
    };
    const size_t variation = column("VariationID");
    const size_t significance = column("ClinicalSignificance");
    const size_t date = column("DateLastEvaluated");
    const size_t submitter = column("Submitter");
    const auto review =
        static_cast<size_t>(std::ranges::find(cells, "ReviewStatus") - cells.begin());
    while (lines.next(line)) {
      if (line.empty() || line.starts_with('#')) continue;
      split(line, '\t', cells);
      if (cells.size() <= std::max({variation, significance, date, submitter})) {
        lines.fail("the row has only {} cells", cells.size());
      }
      const auto id = parse_integer(cells[variation]);
      if (!id) lines.fail("{} is not a VariationID", quote(cells[variation]));
      // ClinVar's curators have set these aside, and they count for nothing in its own summary.
      if (review < cells.size() && equal_ignoring_case(cells[review], "flagged submission"))
        continue;
      const Label label = parse_label(cells[significance]);
      if (!is_definite(label)) continue;
      all_.push_back({*id, parse_date(lines, cells[date]), label,
                      &*submitters_.emplace(trim(cells[submitter])).first});
    }
    std::ranges::sort(all_, {}, [](const Submission& one) {
      return std::tie(one.variation, one.date, *one.submitter);
    });
  }

  /// The earliest first.
  std::span<const Submission> of(int64_t variation) const {
    return std::ranges::equal_range(all_, variation, {}, &Submission::variation);
  }

 private:
  std::set<std::string> submitters_;
  std::vector<Submission> all_;
};

/// A name that neither a table reader nor a spreadsheet takes for more than text.
std::string plain_name(std::string name) {
  std::erase(name, '"');
  name.erase(0, name.find_first_not_of("=+-@ "));
  return name.empty() ? "NA" : name;
}

std::string row_of(const io::VcfRecord& record, const io::Allele& allele,
                   std::span<const Submission> submissions) {
  std::set<const std::string*> submitters;
  for (const Submission& submission : submissions) submitters.insert(submission.submitter);
  const Submission& first = submissions.front();
  const std::string date = first.date == no_date ? "NA"
                                                 : text("{:04}-{:02}-{:02}", first.date / 10000,
                                                        first.date / 100 % 100, first.date % 100);
  return text("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n", allele.chrom, allele.pos, allele.ref,
              allele.alt, first.label == Label::pathogenic ? 1 : 0, plain_name(*first.submitter),
              date, submitters.size(), pack::stars_of(io::info_value(record.info, "CLNREVSTAT")),
              first.variation);
}

}  // namespace

ClinvarCounts write_clinvar_table(io::LineReader& vcf, io::LineReader& submissions,
                                  io::Sink& sink) {
  const io::VcfHeader header = io::read_vcf_header(vcf);
  const io::VcfParser parser(vcf.name(), header);
  const Submissions by_variation(submissions);
  ClinvarCounts counts;
  std::string out = "chrom\tpos\tref\talt\tlabel\tsite\tdate\tsubmitters\tstars\tvariation_id\n";
  io::VcfRecord record;
  std::vector<io::Allele> alleles;
  for (std::string_view line; vcf.next(line); alleles.clear()) {
    if (!parser.parse(line, vcf.line_number(), record, alleles) || alleles.empty()) continue;
    const auto variation = parse_integer(record.id);
    if (!variation || alleles.size() > 1) {
      vcf.fail("ClinVar's VCF has one allele a line, and its VariationID as the ID");
    }
    const Label label = parse_label(io::info_value(record.info, "CLNSIG"));
    const std::span<const Submission> found = by_variation.of(*variation);
    const auto agreeing = std::ranges::count(found, label, &Submission::label);
    if (!is_definite(label) || alleles.front().form != io::Allele::Form::bases) {
      ++counts.unlabelled;
    } else if (agreeing < std::ssize(found)) {
      ++counts.contradicted;
    } else if (found.empty()) {
      ++counts.no_submission;
    } else {
      ++(label == Label::pathogenic ? counts.pathogenic : counts.benign);
      out += row_of(record, alleles.front(), found);
    }
    if (out.size() > size_t{1} << 16) sink.write(as_bytes(std::exchange(out, {})));
  }
  if (counts.pathogenic + counts.benign == 0) {
    throw Error("no variant of {} is pathogenic or benign both there and in {}", vcf.name(),
                submissions.name());
  }
  sink.write(as_bytes(out));
  return counts;
}

}  // namespace varfed::dataset
