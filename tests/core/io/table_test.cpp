#include "io/table.hpp"

#include <gtest/gtest.h>

#include "support/errors.hpp"

namespace varfed::io {
namespace {

using testing::fails_with;

std::string read(const std::string& file, const Names& expected = {"pos", "score"}) {
  MemorySource source("t.csv", file);
  LineReader lines(source);
  TableReader table(lines, expected);
  const size_t pos = table.require({"pos", "position"});
  const size_t score = table.require({"score"});
  std::string all;
  while (table.next()) all += text("{}={} ", table.integer(pos), table.number(score));
  return all;
}

TEST(Table, ReadsTheSameHoweverItWasSaved) {
  for (const char* file : {
           "pos\tscore\n20915172\t0.5\n7\tNA\n",
           "#POS,Score\n20915172,.5\n7,\n",
           "Lab export, 2026;;\n;;\nPos;Score;Note\n20.915.172;0,5;\"a;\nb\"\n;;\n7;#N/A;\n",
           "sep=;\npos;score\n20 915 172;5,0E-01\n7\n",
           "\"pos\",\"score\",\n\"20,915,172\",\"0.5\",\n\n7.0,n/a,\n",
           "pos   score\n20915172  0.5\n 7  -\n",
           "score | pos\n0.5 | 2.0915172e7\nscore | pos\n# a remark\n. | 7\n",
       }) {
    EXPECT_EQ(read(file), "20915172=0.5 7=nan ") << file;
    EXPECT_EQ(read(file, {}), "20915172=0.5 7=nan ") << file;
  }
}

TEST(Table, ANumberWithTwoReadingsIsSettledByTheOthersOrRefused) {
  EXPECT_EQ(read("pos;score\n1;1,234\n2;0,5\n"), "1=1.234 2=0.5 ");
  EXPECT_EQ(read("pos;score\n1;1,234\n2;0.5\n"), "1=1234 2=0.5 ");
  EXPECT_TRUE(fails_with([] { read("pos;score\n1;1,234\n"); }, "could be 1234 or 1.234"));
}

TEST(Table, AStrayQuoteNeverSwallowsRows) {
  for (const char* file :
       {"pos\tscore\tnote\n1\t2\t\"\n3\t4\tx\n5\t6\t\"\n",
        "pos,score,note,by\n1,2,\"open\n3,4,5\" gel\n", "note,pos,score\n\",1,2\n\",3,4\n"}) {
    EXPECT_TRUE(fails_with([&] { read(file); }, "line 2: a quote opens a cell and takes in"))
        << file;
  }
  EXPECT_EQ(read("pos,note,score,depth\n1,\"two\nlines\",2,3\n"), "1=2 ");
}

TEST(Table, ErrorsNameTheLineAndTheCell) {
  EXPECT_TRUE(fails_with([] { read("pos,score\n1,2\n3,high\n"); },
                         "t.csv, line 3: column 'score' holds 'high'"));
  EXPECT_TRUE(fails_with([] { read("pos,score\n2.09E+07,1\n"); }, "may have lost digits"));
  EXPECT_TRUE(fails_with([] { read("pos,score\n1,2\n1,0,5\n"); }, "line 3: the row has 3 cells"));
  EXPECT_TRUE(fails_with([] { read("pos,score\n1,\"2\n3,4\n"); }, "line 2: a quote opens"));
  EXPECT_TRUE(fails_with([] { read("pos,score,score\n1,2,3\n"); }, "both called 'score'"));
  EXPECT_TRUE(fails_with([] { read("pos,x\n1,2\n"); }, "no column called 'score'; it has 'pos'"));
}

}  // namespace
}  // namespace varfed::io
