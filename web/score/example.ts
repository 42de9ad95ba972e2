import family from "./example-family.vcf?raw";
import single from "./example.vcf?raw";

export const example = new File([single], "example.vcf");

/** A made-up child with short limbs and a large head, and her parents. */
export const exampleCase = [
  new File([family], "example-family.vcf"),
  new File(["F S1 S3 S2 2 2\nF S2 0 0 2 1\nF S3 0 0 1 1\n"], "example.ped"),
  new File(
    ["Rhizomelia\nMacrocephaly\nFrontal bossing\nTrident hand\nno seizure\n"],
    "example.hpo",
  ),
];

/** The examples are annotated, and need neither the user's pack nor the user's model. */
export const isExample = (file: File) => file === example || exampleCase.includes(file);

/** Protein changes, which need no pack, as they might arrive. */
export const exampleLetter = `Dear colleague,
Could you look at these?
• TP53 R175H and P72R
• CFTR c.1521_1523del (p.Phe508del)
• p.Cys282Tyr in the HFE gene
• HBB E6V`;
