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
