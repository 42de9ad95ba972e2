import text from "./example.vcf?raw";

export const example = new File([text], "example.vcf");
