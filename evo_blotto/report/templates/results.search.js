// Finding names and allocations, however they are typed.

// The letters that are no plain letter plus an accent.
const SPELLINGS = { ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th" };

// Without case, accents, apostrophes, hyphens and commas.
function plain(text) {
  const letters = text.replace(/['’‘ʼ`´]/g, "").normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "");
  const spelt = letters.replace(/[øłđðıßæœþ]/g, (letter) => SPELLINGS[letter]);
  return spelt.replace(/[\s,‐–-]+/g, " ").trim();
}

// With a comma before each number, so that 3 5 is not found in 13 5.
function listed(numbers) {
  return "," + numbers.join(",");
}

// A function that tells how well a plain name and a listed allocation fit what was typed:
// 0 exactly, 1 by whole words in any order, 2 in part, and -1 not at all.
function fitOf(typed) {
  const words = plain(typed).split(" ");
  const items = typed.split(/[\s,;/|()[\]–-]+/).filter(Boolean);
  const numbers = items.length && items.every((item) => /^[\d.]+$/.test(item)) && listed(items.map(Number));
  return (name, allocation = "") => {
    if (name === words.join(" ") || allocation === numbers) return 0;
    // Several numbers are an allocation, and would each be found in a name such as "Team 358".
    const parts = numbers ? [words.join(" ")] : words;
    if (parts.every((part) => ` ${name} `.includes(` ${part} `))) return 1;
    return parts.every((part) => name.includes(part)) || (numbers && allocation.includes(numbers)) ? 2 : -1;
  };
}
