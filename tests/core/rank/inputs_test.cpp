// The ontology, and the files that say who the patient is and what to search.
#include <gtest/gtest.h>

#include <cmath>

#include "base/strings.hpp"
#include "support/errors.hpp"
#include "support/tiny_ranking.hpp"

namespace varfed::rank {
namespace {

using namespace testing::tiny_ranking;
using testing::fails_with;

std::vector<std::string> notes;

TermId term(std::string_view id) { return ontology().find(id).value(); }

/// The last digit of each id: observed, a bar, excluded.
std::string terms_in(const std::string& content) {
  io::MemorySource source("terms.txt", content);
  notes.clear();
  const Phenotype phenotype = read_phenotype(source, ontology(), notes);
  std::string digits;
  for (const TermId id : phenotype.observed) digits += ontology().terms[id].id().back();
  digits += '|';
  for (const TermId id : phenotype.excluded) digits += ontology().terms[id].id().back();
  return digits;
}

std::string family_in(const std::string& content, const std::string& proband = "") {
  io::MemorySource source("family.ped", content);
  notes.clear();
  std::vector<std::string> people;
  for (const Person& person :
       read_ped(source, {"mum", "kid", "dad", "sis", "other"}, proband, notes)) {
    people.push_back(text("{} {} {} {}", person.sample, name_of(person.role), name_of(person.sex),
                          name_of(person.status)));
  }
  return join(people, ", ");
}

Panel panel_in(const std::string& content) {
  io::MemorySource source("panel.txt", content);
  notes.clear();
  return read_panel(source, notes);
}

TEST(Ontology, FollowsFormerIdsAndKnowsEachGenesDiseases) {
  EXPECT_EQ(ontology().release, "2001-02-03");
  EXPECT_EQ(term("hp_9000099"), term("HP:9000002"));
  EXPECT_EQ(term("HP:9000098"), term("HP:9000005"));
  const Disease& toes = ontology().diseases.at(ontology().diseases_of("toe1")[0]);
  EXPECT_EQ(toes.traits, Disease::recessive);
  EXPECT_EQ(toes.signs, (std::vector{term("HP:9000002"), term("HP:9000005")}));
  EXPECT_EQ(toes.percents, (std::vector<uint8_t>{0, 98}));
  EXPECT_EQ(ontology().diseases.size(), 4);
  // Two of 199 diseases have fits, in 87% of patients each, and one disease is added to both
  // counts.
  EXPECT_NEAR(ontology().terms[term("HP:9000002")].information, std::log(200 / 2.74), 0.01);
}

TEST(Ontology, RefusesCirclesAndOtherFiles) {
  const std::string circle =
      "[Term]\nid: HP:9000007\nis_a: HP:9000008\n[Term]\nid: HP:9000008\nis_a: HP:9000007\n";
  EXPECT_TRUE(fails_with([&] { compile(terms + circle, annotations, genes); }, "never end"));
  EXPECT_TRUE(
      fails_with([] { compile(genes, annotations, terms); }, "hp.obo is not the ontology's"));
  EXPECT_TRUE(
      fails_with([] { compile(terms, genes, genes); }, "line 1: there is no column 'database_id'"));
}

TEST(Ontology, HasLimitsOfParentsAndOfAGenesDiseases) {
  const std::string parents = join(std::vector<std::string>(33, "is_a: HP:0000118\n"), "");
  EXPECT_TRUE(fails_with([&] { compile(terms + parents, annotations, genes); }, "32 parents"));
  std::string many = annotations, links = genes;
  for (int number = 0; number <= 1000; ++number) {
    many += text("E:{}\tNails\t\tHP:9000006\t\n", number);
    links += text("BUSY\tE:{}\n", number);
  }
  EXPECT_TRUE(fails_with([&] { load(compile(terms, many, links)); }, "limit of 1000 diseases"));
}

TEST(Ontology, IsSearchedByTheStartsOfWordsInAnyOrder) {
  const auto first = [](std::string_view typed) {
    const auto found = search_terms(ontology(), typed, 5);
    return found.empty() ? "" : found[0].wording;
  };
  EXPECT_EQ(first("fit"), "Fits");
  EXPECT_EQ(first("NIGHT fi"), "Fits, nightly");
  EXPECT_EQ(first("attack"), "Convulsive attacks");
  EXPECT_EQ(first(" HP:9000005"), "Long toes");
  EXPECT_EQ(first("its"), "");
  EXPECT_EQ(first("dominant"), "");
}

TEST(Phenotype, IsReadFromListsAsPeopleWriteThem) {
  const std::pair<const char*, const char*> lists[] = {
      {"HP:9000002,HP:9000005, !HP:9000006", "25|6"},
      {"HP:9000002 HP:9000005 NOT HP:9000006", "25|6"},
      {"\xef\xbb\xbf# a note\r\nhp_9000002\r\n\r\n- Long toes\r\nno blue nails", "25|6"},
      {"Fits, nightly\nconvulsive attacks; Long toes, Blue nails", "3256|"},
      {"Absent hum (HP:9000004), Fits, nightly (HP:9000003)", "43|"},
      {"No hum (HP:9000004)", "4|"},
      {"status,hpo_id,by\nexcluded,HP:9000005\nobserved,HP:9000002", "2|5"},
      {"No hum\nLong toes (HP:9000005): absent", "4|5"},
      {"Fits\nNo absent hum (HP:9000004)", "2|4"},
      {"Observed: HP:9000002\nExcluded:\nHP:9000005\nBlue nails", "2|56"},
      {"hpo_id,name,status\nHP:9000003,\"Fits, nightly\",observed\nHP:9000005,Long toes,excluded",
       "3|5"},
      {"HP:9000005\tno long toes\nno blue nails\tHP:9000006\nFits", "2|56"},
      {"HPO ID;Name;Present\nHP:9000005;Long toes;No\nHP:9000002;Fits;Yes", "2|5"},
      {"Fits\nLong toes (HP:9000005) ruled out\nHP:9000006\tnot seen", "2|56"},
      {"1. Long\u00a0toes\u00a0\n\u2022 Fits", "52|"},
      {"Long toes\tHP:9000005\tno\nHP:9000002\tFits\tyes", "2|5"},
  };
  for (const auto& [list, expected] : lists) {
    EXPECT_EQ(terms_in(list), expected) << list;
    EXPECT_TRUE(notes.empty()) << list;
  }
}

TEST(Phenotype, SaysWhatItCannotUse) {
  EXPECT_TRUE(fails_with(
      [] { terms_in("Fits\nlong to"); },
      "line 2: 'long to' is not the id or name of an HPO term; the nearest is HP:9000005"));
  EXPECT_TRUE(fails_with([] { terms_in("HP:900002"); }, "'HP:900002' is not a term"));
  EXPECT_TRUE(fails_with([] { terms_in("id,excluded\nHP:9000002,true"); }, "line 1"));
  EXPECT_TRUE(fails_with([] { terms_in("id,status\nHP:9000002,FALSE"); }, "present or absent"));
  EXPECT_TRUE(fails_with([] { terms_in("Phenotype;Fits;Odd signs"); }, "is not the id or name"));
  EXPECT_EQ(terms_in("Seen in March;;\nHPO ID;Name;Status\nHP:9000002;Fits;observed"), "2|");
  EXPECT_EQ(notes.size(), 1);
  EXPECT_TRUE(fails_with([] { terms_in("HP:0000006"); }, "names no sign"));
  EXPECT_EQ(terms_in("HP:9000003,!HP:9000002,HP:0000006,HP:9000003"), "3|");
  EXPECT_EQ(notes.size(), 2);
}

TEST(Phenotype, IsReadFromPhenopacketsOfBothVersions) {
  const std::string features = R"([{"type": {"id": "HP:9000002"}, "excluded": false},
      {"type": {"id": "HP:9000005"}, "excluded": true}, {"type": {"id": "HP:9000006"}, "negated": true},
      {"type": {"id": "HP:9999999"}}])";
  const std::string packet =
      R"({"subject": {"sex": "MALE"}, "phenotypicFeatures": )" + features + "}";
  EXPECT_EQ(terms_in(R"({"proband": )" + packet + "}"), "2|56");
  EXPECT_EQ(notes.size(), 1);
  io::MemorySource source("packet.json", packet);
  EXPECT_EQ(read_phenotype(source, ontology(), notes).sex, Sex::male);
  terms_in(R"({"subject": {"sex": "boy"}, "phenotypicFeatures": )" + features + "}");
  EXPECT_EQ(notes.front(), "terms.txt: the sex 'boy' was not understood");
  EXPECT_TRUE(fails_with([&] { terms_in(packet.substr(0, 60)); }, "is cut short or is not JSON"));
  EXPECT_TRUE(fails_with([] { terms_in(R"({"members": []})"); }, "no phenotypicFeatures"));
}

TEST(Phenotype, HasLimitsOfSizeAndNesting) {
  const auto repeated = [](const std::string& piece, size_t count) {
    return join(std::vector(count, piece), "");
  };
  EXPECT_EQ(terms_in(repeated("HP:9000002\tFits\tseen by us\n", 3000)), "2|");
  EXPECT_EQ(notes.back(), "2980 more entries of the phenotype were not used");
  EXPECT_TRUE(fails_with([&] { terms_in(repeated(repeated("#", 999) + "\n", 1100)); }, "1 MiB"));
  EXPECT_TRUE(fails_with([&] { terms_in(repeated("Fits,", 6001)); }, "30000 characters"));
  EXPECT_TRUE(fails_with([&] { terms_in("{" + std::string(16 << 20, ' ')); }, "16 MiB"));
  const auto nested = [&](size_t depth) {
    return R"({"phenotypicFeatures": [{"type": {"id": "HP:9000002"}}], "\"[": )" +
           repeated("[", depth - 1) + repeated("]", depth - 1) + "}";
  };
  EXPECT_EQ(terms_in(nested(32)), "2|");
  EXPECT_TRUE(fails_with([&] { terms_in(nested(33)); }, "nests more than 32 deep"));
  EXPECT_TRUE(fails_with([&] { panel_in(nested(33)); }, "nests more than 32 deep"));
  EXPECT_TRUE(fails_with([] { terms_in("{\n\"id\": \"Zo\xeb\"}"); }, "not UTF-8 text, at line 2"));
}

TEST(Ped, GivesRolesWhateverTheOrderAndSeparator) {
  const std::string expected =
      "kid proband male affected, dad father male unaffected, "
      "mum mother female affected, sis sibling female unknown";
  const std::string ped =
      "f mum 0 0 2 2\nf sis dad mum 2 -9\nf dad 0 0 1 1\nf kid dad mum 1 2\n"
      "f gran 0 0 2 1\ng other 0 0 1 1\n";
  EXPECT_EQ(family_in(ped), expected);
  EXPECT_EQ(notes, std::vector<std::string>{"No sample has the name of 'gran' in family.ped"});
  EXPECT_EQ(family_in("#a comment\n" + with_tabs(ped)), expected);
  EXPECT_EQ(family_in("Family;Person;Father;Mother;Sex;Status\r\nf;mum;;;F;affected\r\n;;;;;\r\n"
                      "f;sis;dad;mum;female;\r\n\"f\";\"dad\";;;M;1\r\nf;kid;dad;mum;1;2"),
            expected);
  EXPECT_EQ(
      family_in("sep=,\nThe family that we saw in March\n,Family,ID,Father,Mother,Sex (1=M),Ill\n"
                ",\"f, g\",mum,,,2.0,2.0\n,\"f, g\",sis,dad,mum,2.0,NaN\n"
                ",\"f, g\",dad,,,1.0,1.0\n,\"f, g\",kid,dad,mum,1.0,2.0\n"),
      expected);
  EXPECT_EQ(family_in("f kid papa 0 1 2 a,b,c,d,e,f"), "kid proband male affected");
  EXPECT_EQ(notes, std::vector<std::string>{"No sample has the name of 'papa' in family.ped"});
  EXPECT_EQ(family_in(ped, "other"), "other proband male affected");
}

TEST(Ped, NamesTheLineThatCannotBe) {
  const std::pair<const char*, const char*> peds[] = {
      {"f kid dad mum 1", "line 1: a PED line has six columns"},
      {"f kid mum dad 1 2\nf mum 0 0 2 1", "line 2: 'mum' is female, but is given as the father"},
      {"f kid 0 0 1 2\nf kid 0 0 1 2", "line 2: 'kid' is listed twice"},
      {"family id mother father sex ill\nf kid mum dad 1 2", "line 1: the columns must be in"},
      {"id,sex,family,father,mother,ill\nkid,1,f,0,0,2", "line 1: the columns must be in"},
      {"f kid 0 0 1 yes", "the status is 'yes'"},
      {"f kid 0 0 1 1", "marks no sequenced person as affected"},
      {"f kid 0 0 1 2\ng other 0 0 1 2", "has several families"},
      {"f KID 0 0 1 2", "names none of the samples, which are 'mum', 'kid'"},
  };
  for (const auto& [ped, message] : peds) EXPECT_TRUE(fails_with([&] { family_in(ped); }, message));
}

TEST(Panel, IsAListATableOrTheGreenGenesOfPanelApp) {
  const std::vector<std::string> expected{"C9ORF72", "MT-TL1"};
  EXPECT_EQ(panel_in("# our genes\nMT-TL1, C9orf72\r\nmt-tl1").genes, expected);
  EXPECT_EQ(panel_in("\u2022 MT\u2011TL1\u00a0\n2. C9orf72").genes, expected);
  EXPECT_EQ(panel_in("Note;Gene symbol\nsee 2;MT-TL1\n;C9orf72\n").genes, expected);
  const Panel exported = panel_in(with_tabs(
      "Entity Name|Entity type|Gene Symbol|Sources(; separated)|Level4|GEL_Status|version\n"
      "C9orf72|gene|C9orf72|A;B|Made up|3|1.5\nAMBER1|gene|AMBER1|A|Made up|2|1.5\n"
      "AR_CAG|str|AR|A|Made up|3|1.5\nMT-TL1|gene|MT-TL1|A|Made up|4|1.5\n",
      '|'));
  EXPECT_EQ(exported.genes, expected);
  EXPECT_EQ(exported.name, "Made up 1.5");
  EXPECT_EQ(notes.size(), 2);
  EXPECT_EQ(panel_in(R"({"name": "Made up", "version": "2.0", "genes": [
      {"entity_name": "MT-TL1", "confidence_level": "3"},
      {"entity_name": "RED1", "confidence_level": "1"}]})")
                .genes,
            std::vector<std::string>{"MT-TL1"});
  EXPECT_TRUE(
      fails_with([] { panel_in("FBN1\n9-Sep\n"); }, "line 2: '9-Sep' is not a gene symbol"));
}

}  // namespace
}  // namespace varfed::rank
