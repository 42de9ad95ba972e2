// A step of the build: writes a release of HPO as the source of rank::bundled_ontology().
#include <fstream>
#include <iostream>

#include "base/format.hpp"
#include "io/file.hpp"
#include "rank/ontology.hpp"

int main(int count, char** arguments) try {
  using namespace varfed;
  if (count != 5) throw std::runtime_error("usage: compile_ontology OBO HPOA GENES OUT.cpp");
  io::FileSource terms(arguments[1]), annotations(arguments[2]), genes(arguments[3]);
  const Bytes compiled = rank::compile_ontology(terms, annotations, genes);
  std::ofstream out;
  out.exceptions(std::ios::failbit | std::ios::badbit);
  out.open(arguments[4]);
  out << "#include <string_view>\nnamespace varfed::rank {\n"
         "std::string_view bundled_ontology() {\n  return {\"";
  for (const uint8_t byte : compiled) {
    out << '\\' << char('0' + (byte >> 6)) << char('0' + (byte >> 3 & 7)) << char('0' + (byte & 7));
  }
  out << text("\", {}}};\n}}\n}}\n", compiled.size());
  out.close();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
