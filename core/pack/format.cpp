#include "pack/format.hpp"

#include "base/error.hpp"

namespace varfed::pack {
namespace {

constexpr std::string_view signature = "\x89VFPACK\n";
constexpr uint32_t version = 1;
constexpr size_t trailer_size = sizeof(Extent) + signature.size();

/// The part that goes into the fingerprint.
Bytes encode_contents(const Directory& directory) {
  ByteWriter out;
  out.put_string(directory.build);
  out.put(directory.transcript_count);
  out.put<uint32_t>(directory.contigs.size());
  for (const Contig& contig : directory.contigs) {
    out.put_string(contig.name);
    out.put(contig.length);
  }
  out.put<uint32_t>(directory.gene_columns.size());
  for (const std::string& column : directory.gene_columns) out.put_string(column);
  out.put<uint32_t>(directory.layers.size());
  for (const Layer& layer : directory.layers) {
    out.put(layer.kind);
    out.put_string(layer.name);
    out.put_array(layer.numbers);
    out.put_array(layer.parts);
  }
  return out.take();
}

void decode_contents(ByteReader& in, Directory& directory) {
  directory.build = in.get_string();
  directory.transcript_count = in.get<uint32_t>();
  directory.contigs.resize(in.get_count(12));
  for (Contig& contig : directory.contigs) {
    contig = {in.get_string(), in.get<int64_t>()};
    if (contig.length < 0 || contig.length > io::longest_contig) in.fail("a contig is too long");
  }
  directory.gene_columns.resize(in.get_count(4));
  for (std::string& column : directory.gene_columns) column = in.get_string();
  directory.layers.resize(in.get_count(16));
  for (Layer& layer : directory.layers) {
    layer = {in.get<LayerKind>(), in.get_string(), in.get_array<float>(), in.get_array<Extent>()};
    if (layer.parts.size() != directory.contigs.size()) in.fail("a layer lacks some contigs");
  }
}

void check_signature(const io::RangeSource& source) {
  Bytes head(static_cast<size_t>(std::min<uint64_t>(source.size(), signature.size())));
  source.read_at(0, head);
  if (as_text(head) != signature) {
    throw Error("{} is not a pack: make one with 'varfed pack fetch' or 'varfed pack build'",
                source.name());
  }
  if (source.size() % page_size != 0) {
    throw Error("{} is truncated or damaged. Copy or build it again", source.name());
  }
  const Bytes field = read_extent(source, {signature.size(), sizeof(version)});
  const auto found = ByteReader(field, source.name()).get<uint32_t>();
  if (found != version) {
    throw Error("{} is a pack of version {}, and this varfed reads version {}: update varfed",
                source.name(), found, version);
  }
}

}  // namespace

void write_signature(PageWriter& pages) {
  ByteWriter out;
  out.put_raw(as_bytes(signature));
  out.put(version);
  pages.write(out.bytes());
}

std::string fingerprint_so_far(const PageWriter& pages, const Directory& directory) {
  return pages.fingerprint(encode_contents(directory));
}

void write_directory(PageWriter& pages, Directory& directory) {
  if (directory.clinvar_offset == 0) directory.clinvar_offset = pages.offset();
  Extent extent = pages.write(encode_contents(directory));
  directory.hashed_size = pages.offset();
  directory.fingerprint = pages.fingerprint();
  ByteWriter out;
  out.put(directory.hashed_size);
  out.put_string(directory.fingerprint);
  out.put<uint32_t>(directory.sources.size());
  for (const PackSource& source : directory.sources) {
    for (const std::string& field : {source.role, source.name, source.sha256})
      out.put_string(field);
  }
  out.put_string(directory.reference_fingerprint);
  out.put(directory.clinvar_offset);
  out.put<uint8_t>(directory.partial);
  extent.size += pages.write(out.bytes()).size;
  ByteWriter trailer;
  trailer.put(extent);
  trailer.put_raw(as_bytes(signature));
  pages.finish(trailer.bytes());
}

Directory read_directory(const io::RangeSource& source) {
  check_signature(source);
  const uint64_t stream_size = source.size() / page_size * page_payload;
  const Bytes trailer = read_extent(source, {stream_size - trailer_size, trailer_size});
  if (!as_text(trailer).ends_with(signature)) {
    throw Error("{} is truncated. Copy or build it again", source.name());
  }
  const auto extent = ByteReader(trailer, source.name()).get<Extent>();
  const Bytes bytes = read_extent(source, extent);
  ByteReader in(bytes, source.name());
  Directory directory;
  decode_contents(in, directory);
  if (directory.transcript_count > stream_size / 32) in.fail("it counts too many transcripts");
  directory.hashed_size = in.get<uint64_t>();
  directory.fingerprint = in.get_string();
  directory.sources.resize(in.get_count(12));
  for (PackSource& entry : directory.sources) {
    entry = {in.get_string(), in.get_string(), in.get_string()};
  }
  // The directory of 0.1.0 ends here, and a later release may add more fields.
  const bool has_more = in.remaining() > 0;
  directory.reference_fingerprint = has_more ? in.get_string() : directory.fingerprint;
  directory.clinvar_offset = has_more ? in.get<uint64_t>() : extent.offset;
  directory.partial = has_more && in.get<uint8_t>() != 0;
  return directory;
}

}  // namespace varfed::pack
