// What a study gives its members: on its default terms, with few rows, with a bad member, and from
// scratch. Every figure is of the test set's missense variants.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/random.hpp"
#include "evaluate/correction.hpp"
#include "evaluate/folds.hpp"
#include "evaluate/metrics.hpp"
#include "federate/simulation.hpp"
#include "research/federated/consortium.hpp"
#include "research/federated/parts.hpp"

namespace varfed::research {
namespace {

using Datasets = std::vector<dataset::Dataset>;
using Sites = std::vector<federate::SimulatedSite>;
using Forgery = decltype(federate::SimulationOptions::forge);

constexpr size_t chromosome_folds = 3;
constexpr size_t small_site_rows = 300;

/// The sites and the test set, with one choice of features.
struct Rows {
  federate::LearningPlan plan;
  Sites sites;  ///< the largest first
  Datasets test;
  std::map<std::string, size_t> fold_of;  ///< by chromosome

  Rows(const Datasets& trained_on, const Datasets& tested_on)
      : sites(federate::sites_of(trained_on)) {
    std::ranges::stable_sort(sites, std::greater(), &federate::SimulatedSite::rows);
    std::set<std::string> genes;
    dataset::Dataset loci;
    for (const dataset::Dataset& data : tested_on) {
      plan.classes.push_back({data.variant_class, data.schema});
      test.push_back(
          dataset::rows_where(data, [&](uint32_t row) { return evaluate::is_hard(data, row); }));
    }
    for (const dataset::Dataset& data : trained_on) {
      loci.info.insert(loci.info.end(), data.info.begin(), data.info.end());
      loci.labels.insert(loci.labels.end(), data.labels.begin(), data.labels.end());
    }
    const evaluate::Folds folds = evaluate::chromosome_folds(loci, chromosome_folds);
    for (size_t row = 0; row < loci.size(); ++row)
      fold_of[loci.info[row].contig] = folds.of_row[row];
    for (const dataset::Dataset& data : test)
      loci.info.insert(loci.info.end(), data.info.begin(), data.info.end());
    for (const dataset::RowInfo& info : loci.info) {
      genes.insert(info.gene);
      fold_of.try_emplace(info.contig, 0);
    }
    plan.terms.genes.assign(genes.begin(), genes.end());
  }
};

/// One line of the table.
struct Trial {
  std::string name;
  const Rows* rows;
  std::function<model::Model(Sites sites, uint64_t seed)> train;
  bool by_chromosome = false;
  bool seeded = true;
};

/// The AUC, the shares of pathogenic and of benign rows called damaging, and that with any call.
std::vector<double> run_trial(const Trial& trial, uint64_t seed) {
  const Rows& rows = *trial.rows;
  std::vector<float> scores;
  std::vector<uint8_t> labels;
  std::array<double, 2> damaging{};
  double called = 0;
  for (size_t fold = 0; fold < (trial.by_chromosome ? chromosome_folds : 1); ++fold) {
    const auto side = [&](const dataset::Dataset& data, bool inside) {
      return dataset::rows_where(data, [&](uint32_t row) {
        return !trial.by_chromosome || (rows.fold_of.at(data.info[row].contig) == fold) == inside;
      });
    };
    Sites sites = rows.sites;
    for (federate::SimulatedSite& site : sites) {
      for (dataset::Dataset& data : site.data) data = side(data, false);
    }
    const model::Model model = trial.train(std::move(sites), seed);
    for (const dataset::Dataset& all : rows.test) {
      const dataset::Dataset data = side(all, true);
      const model::Submodel& submodel = evaluate::submodel_of(model, data);
      for (size_t row = 0; const float score : evaluate::score_rows(submodel, data)) {
        const model::Call call =
            submodel.calibration.verdict(score, dataset::Stratum::missense, data.info[row].contig)
                .call;
        scores.push_back(score);
        labels.push_back(data.labels[row++]);
        damaging[labels.back()] += call == model::Call::damaging ? 1 : 0;
        called += call == model::Call::uncertain ? 0 : 1;
      }
    }
  }
  const auto count = [&](uint8_t label) {
    return static_cast<double>(std::ranges::count(labels, label));
  };
  return {evaluate::roc_auc(scores, labels), damaging[1] / count(1), damaging[0] / count(0),
          called / (count(0) + count(1))};
}

auto members_of(federate::LearningPlan plan, Sites sites, uint64_t seed, const Forgery& forge) {
  plan.seed = seed;
  return federate::simulate(std::move(plan), std::move(sites), {.forge = forge});
}

model::Model run_study(const federate::LearningPlan& plan, Sites sites, uint64_t seed,
                       const Forgery& forge = {}) {
  return members_of(plan, std::move(sites), seed, forge).front()->model();
}

Sites largest(Sites sites, size_t count) {
  sites.resize(count);
  return sites;
}

Sites cut_small(Sites sites, uint64_t seed) {
  for (federate::SimulatedSite& site : sites) {
    const double share = static_cast<double>(small_site_rows) / static_cast<double>(site.rows());
    Random random(hash_text(site.name, seed));
    for (dataset::Dataset& data : site.data) {
      data = dataset::rows_where(data, [&](uint32_t) { return random.uniform() < share; });
    }
  }
  return sites;
}

/// Every entry as if up to a thousand patients had pushed it one way or the other.
Forgery at_random(uint64_t seed) {
  return [random = Random(seed)](std::span<int64_t> vector, const learn::SumShape& shape,
                                 size_t) mutable {
    for (int64_t& value : vector)
      value = std::llround(shape.sensitivity * 1000 * (2 * random.uniform() - 1));
  };
}

/// Sums that a large honest site could have sent: many rows that agree with the model, a hundred in
/// every gene, and residuals that push each gene up or down.
Forgery with_care(uint64_t seed) {
  return [=](std::span<int64_t> vector, const learn::SumShape& shape, size_t made) {
    for (size_t at = 0; at < vector.size(); ++at) {
      const bool is_count = made <= learn::GeneOffsets::noised_counting_sums;
      double rows = is_count || mix(seed, at) % 2 == 0 ? 100 : -100;
      if (made == 0) {
        const size_t bin = at / 2;
        const double chance = learn::LabelLine{}.chance(1.5 * (static_cast<double>(bin) - 3.5));
        rows = 10'000 * (at % 2 == 1 ? chance : 1 - chance);
      }
      vector[at] += std::llround(shape.sensitivity * rows);
    }
  };
}

std::vector<Trial> correction_trials(const Rows& rows) {
  const federate::LearningPlan& plan = rows.plan;
  const auto study = [&plan](Sites sites, uint64_t seed) {
    return run_study(plan, std::move(sites), seed);
  };
  std::vector<Trial> trials = {
      {"the starting model", &rows, [&plan](const Sites&, uint64_t) { return *plan.start; }, false,
       false},
      {"the study", &rows, study},
      {"the study, chromosomes held out", &rows, study, true},
      {"the study without noise", &rows,
       [&plan](Sites sites, uint64_t seed) {
         federate::LearningPlan exact = plan;
         exact.terms.noised = false;
         return run_study(exact, std::move(sites), seed);
       },
       false, false},
      {text("three sites of about {} rows", small_site_rows), &rows,
       [=](Sites sites, uint64_t seed) {
         return study(cut_small(largest(std::move(sites), 3), seed), seed);
       }},
      {"the four largest sites", &rows,
       [=](Sites sites, uint64_t seed) { return study(largest(std::move(sites), 4), seed); }},
      {"four, one sending random sums", &rows,
       [&plan](Sites sites, uint64_t seed) {
         return run_study(plan, largest(std::move(sites), 4), seed, at_random(seed));
       }},
      {"four, one forging possible sums", &rows,
       [&plan](Sites sites, uint64_t seed) {
         return run_study(plan, largest(std::move(sites), 4), seed, with_care(seed));
       }},
      {"the same, where the next largest site follows its advice", &rows,
       [&plan](Sites sites, uint64_t seed) {
         const auto members = members_of(plan, largest(std::move(sites), 4), seed, with_care(seed));
         return members[1]->compare().front().recommended ? members[1]->model() : *plan.start;
       }}};
  for (size_t site = 0; site < 4; ++site) {
    const auto reversed = [=](Sites sites, uint64_t seed) {
      for (dataset::Dataset& data : sites[site].data) {
        for (uint8_t& label : data.labels) label = 1 - label;
      }
      return study(largest(std::move(sites), 4), seed);
    };
    trials.push_back(
        {text("four, with {}'s labels reversed", rows.sites[site].name), &rows, reversed});
  }
  for (size_t site = 0; site < rows.sites.size(); ++site) {
    const auto alone = [&plan, site](const Sites& sites, uint64_t) {
      const auto own = evaluate::scored_missense(*plan.start, sites[site].data);
      return evaluate::with_correction(*plan.start, evaluate::fit_gene_offsets("", own), "lab");
    };
    trials.push_back({rows.sites[site].name + " alone, without noise", &rows, alone, false, false});
  }
  return trials;
}

std::vector<Trial> scratch_trials(const Rows& rows) {
  std::vector<Trial> trials;
  for (const bool by_chromosome : {false, true}) {
    const std::string_view how = by_chromosome ? ", chromosomes held out" : "";
    trials.push_back({text("the study{}", how), &rows,
                      [&rows](Sites sites, uint64_t seed) {
                        return run_study(rows.plan, std::move(sites), seed);
                      },
                      by_chromosome});
    for (size_t site = 0; site < rows.sites.size(); ++site) {
      const auto alone = [site](const Sites& sites, uint64_t) {
        const dataset::Dataset& data = sites[site].data.at(0);
        return model::Model{
            {{"", data.variant_class, data.schema, learn::train_classifier({}, data)}}};
      };
      trials.push_back(
          {text("{} alone, trees without noise or calibration{}", rows.sites[site].name, how),
           &rows, alone, by_chromosome, false});
    }
  }
  return trials;
}

std::shared_ptr<Rows> read_rows(Spec& spec, const PartContext& context,
                                const federate::LearningChoice& choice) {
  const std::string name = spec.word("data");
  std::vector<dataset::ClassSchema> schemas;
  if (choice.start_model) {
    schemas = evaluate::schemas_of(*choice.start_model);
  } else {
    for (const dataset::Dataset& data : context.data(name, {}).datasets)
      schemas.push_back({data.variant_class, data.schema});
  }
  std::erase_if(schemas, [](const dataset::ClassSchema& each) {
    return each.variant_class != features::VariantClass::coding;
  });
  if (schemas.empty()) spec.refuse("data", "coding variants that the model scores");
  auto rows = std::make_shared<Rows>(context.data(name, schemas).datasets,
                                     context.data(spec.word("test"), schemas).datasets);
  if (rows->sites.size() < 4) spec.refuse("data", "the rows of at least four sites");
  std::vector<std::string> genes = std::move(rows->plan.terms.genes);
  rows->plan.terms = federate::terms_of(choice, true);
  rows->plan.terms.genes = std::move(genes);
  rows->plan.start = choice.start_model;
  rows->plan.budget.epsilon = spec.number("epsilon", rows->plan.budget.epsilon, 0.01, 1000);
  return rows;
}

}  // namespace

ExperimentPart plan_study_gain(Spec& spec, const PartContext& context) {
  federate::LearningChoice choice = federate::read_choice(spec.object("learning").json());
  choice.start = spec.word("start");
  if (choice.start != "scratch") choice.start_model = context.model(spec, "start");
  const std::shared_ptr<const Rows> rows = read_rows(spec, context, choice);
  const std::vector<Trial> trials =
      choice.start_model ? correction_trials(*rows) : scratch_trials(*rows);
  const size_t seeds = spec.count("seeds", 5, 1, 10'000);
  const auto run = [rows, trials, seeds, seed = context.seed](size_t task) {
    const Trial& trial = trials[task / seeds];
    if (!trial.seeded && task % seeds > 0) return Bytes();
    return pack_items(run_trial(trial, mix(seed, task % seeds)));
  };
  const auto report = [rows, trials, seeds](std::span<const Bytes> results) {
    FindingsTable table{
        "Medians",
        {"model", "AUC", "pathogenic called damaging", "benign called damaging", "with a call"}};
    for (size_t index = 0; index < trials.size(); ++index) {
      auto& line = table.rows.emplace_back(1, trials[index].name);
      for (size_t figure = 0; figure + 1 < table.header.size(); ++figure) {
        line.emplace_back(median(
            sample_of(results.subspan(index * seeds, trials[index].seeded ? seeds : 1), figure)));
      }
    }
    size_t tested = 0;
    for (const dataset::Dataset& data : rows->test) tested += data.size();
    return Section{"What a study gives",
                   text("{} sites at ε = {}, with {} seeds, tested on {} missense variants.",
                        rows->sites.size(), rows->plan.budget.epsilon, seeds, tested),
                   {},
                   {table}};
  };
  return {trials.size() * seeds, run, report};
}

}  // namespace varfed::research
