#include "dataset/clinvar.hpp"

#include "command.hpp"
#include "console.hpp"
#include "io/file.hpp"
#include "output_file.hpp"

namespace varfed::native {
namespace {

class Clinvar : public Command {
 public:
  std::vector<Option> options() override {
    return {{"VCF", &vcf_, "ClinVar's VCF", "", true},
            {"SUBMISSIONS", &submissions_, "Its submission_summary.txt.gz", "", true},
            {"-o,--output", &output_, "The table to write (default: standard output)", "TABLE"}};
  }

  void run() override {
    refuse_to_overwrite(output_, {vcf_, submissions_});
    io::FileSource vcf_file(vcf_);
    io::FileSource submissions_file(submissions_);
    io::LineReader vcf(vcf_file);
    io::LineReader submissions(submissions_file);
    OutputFile table(output_);
    const dataset::ClinvarCounts counts = dataset::write_clinvar_table(vcf, submissions, table);
    table.commit();
    say(text("Wrote {} pathogenic and {} benign variants", counts.pathogenic, counts.benign));
    say(
        text("Left out {} that are neither, {} that a submission contradicts, and {} with no "
             "submission",
             counts.unlabelled, counts.contradicted, counts.no_submission));
  }

 private:
  std::string vcf_;
  std::string submissions_;
  std::string output_ = "-";
};

const Listed<Clinvar> clinvar(25, "clinvar",
                              "Turn ClinVar into a labelled table with site and date");

}  // namespace
}  // namespace varfed::native
