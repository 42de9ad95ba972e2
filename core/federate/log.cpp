#include "federate/log.hpp"

#include "base/error.hpp"
#include "federate/journal.hpp"

namespace varfed::federate {
namespace {

constexpr std::string_view log_magic = "varfed log";
/// Version 2 adds to the end of a sum what else each of its signers signed. A log of version 1 goes
/// on with such sums.
constexpr uint32_t log_version = 2;

/// A record's first byte, which is its place in LogRecord.
enum class Kind : uint8_t { start, attempt, sum, end };

void put(ByteWriter& out, const std::vector<privacy::Endorsement>& endorsements) {
  out.put(static_cast<uint32_t>(endorsements.size()));
  for (const auto& [member, attestation] : endorsements) {
    out.put(member);
    out.put(attestation.signature);
  }
}

std::vector<privacy::Endorsement> get_endorsements(ByteReader& in) {
  std::vector<privacy::Endorsement> endorsements(in.get_count(sizeof(privacy::Signature)));
  for (privacy::Endorsement& endorsement : endorsements) {
    endorsement = {in.get<privacy::MemberId>(), {in.get<privacy::Signature>()}};
  }
  return endorsements;
}

void put(ByteWriter& out, const LogStart& start) {
  out.put_string(log_magic);
  out.put(log_version);
  out.put(start.study);
}

void put(ByteWriter& out, const LogAttempt& mark) { out.put(mark.attempt); }

void put(ByteWriter& out, const privacy::PaddedSum& sum) {
  out.put(sum.id);
  out.put(sum.basis);
  out.put_array(sum.survivors);
  put(out, sum.endorsements);
  out.put_array(sum.values);
  for (const auto& [member, attestation] : sum.endorsements) out.put(attestation.other);
}

privacy::PaddedSum get_sum(ByteReader& in) {
  privacy::PaddedSum sum{in.get<privacy::SumId>(), in.get<privacy::SumBasis>(),
                         in.get_array<privacy::Advert>(), get_endorsements(in),
                         in.get_array<privacy::field::Residue>()};
  if (in.remaining() == 0) return sum;
  for (auto& [member, attestation] : sum.endorsements) attestation.other = in.get<privacy::Hash>();
  return sum;
}

void put(ByteWriter& out, const LogEnd& end) { put(out, end.endorsements); }

LogRecord get_record(ByteReader& in, const Study& study, const std::string& name) {
  switch (in.get<Kind>()) {
    case Kind::start:
      if (in.get_string() != log_magic) throw Error("{} is not a study's log", name);
      if (in.get<uint32_t>() > log_version) throw Error("{} is from a later varfed", name);
      if (in.get<privacy::Hash>() != study.hash) throw Error("{} belongs to another study", name);
      return LogStart{study.hash};
    case Kind::attempt:
      return LogAttempt{in.get<uint32_t>()};
    case Kind::sum:
      return get_sum(in);
    case Kind::end:
      return LogEnd{get_endorsements(in)};
  }
  in.fail("a record is of an unknown kind");
}

}  // namespace

Bytes write_log_record(const LogRecord& record) {
  ByteWriter out;
  out.put(static_cast<Kind>(record.index()));
  std::visit([&out](const auto& content) { put(out, content); }, record);
  return frame_record(out.bytes());
}

LogRecord read_log_record(ByteView record, const Study& study, const std::string& name) {
  ByteReader in(record, name);
  LogRecord read = get_record(in, study, name);
  in.expect_end();
  return read;
}

void LogHead::check_next(const privacy::PaddedSum& sum) const {
  if (sum.id.round != rounds || sum.id.attempt < attempt || sum.basis.previous != hash) {
    throw Error("the log is forked or out of order at round {}", rounds + 1);
  }
}

void LogHead::extend(const privacy::PaddedSum& sum) {
  check_next(sum);
  // Any threshold of signatures will do, so which ones the log holds is no part of its hash.
  hash = privacy::hash_parts(
      "varfed log entry",
      {privacy::bytes_of(sum.id), privacy::bytes_of(sum.basis),
       privacy::bytes_of_all(sum.survivors), privacy::bytes_of_all(sum.values)});
  attempt = sum.id.attempt;
  ++rounds;
}

privacy::SumSetting sum_setting(const Study& study, const LogHead& head, privacy::SumId id) {
  const bool retry = id.round == head.rounds && id.attempt != head.attempt;
  privacy::SumSetting setting{
      .study = study.hash, .id = id, .cohort = study.cohort_of(id.round, retry)};
  setting.threshold = privacy::sum_threshold(setting.cohort.size(), study.colluders);
  for (const StudyMember& member : study.members) setting.roster.push_back(member.key);
  return setting;
}

privacy::Hash final_statement(const Study& study, const LogHead& head) {
  return privacy::hash_parts("varfed final head", {study.hash, privacy::bytes_of(head)});
}

}  // namespace varfed::federate
