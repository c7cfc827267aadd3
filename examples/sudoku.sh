#!/usr/bin/env bash
# Solves a sudoku with `dbn anneal`: sudoku.sh [81 DIGITS, WITH DOTS FOR EMPTY CELLS]
# Variable 9 * cell + digit is 1 if the cell (0 to 80) holds the digit (0 to 8).
set -euo pipefail
puzzle=${1:-2...8.......9...8.1..5..9.6.35....1..4.1.7.5..1....23.9.7..2..4.2...8.......5...2}
[[ $puzzle =~ ^[1-9.]{81}$ ]] || { echo 'expected 81 digits and dots' >&2 && exit 2; }

# The penalty (x_1 + ... + x_n - 1)^2, less its constant. As x^2 = x, it is -1 if kept.
exactly_one() {
  local i j
  for i; do
    echo "$i $i -1"
    for j; do ((j <= i)) || echo "$i $j 2"; done
  done
}

constraints() {
  local a b k cell row column box
  for a in {0..8}; do
    for b in {0..8}; do
      cell=() row=() column=() box=()
      for k in {0..8}; do
        cell+=($((9 * (9 * a + b) + k)))   # cell (a, b) has one digit
        row+=($((9 * (9 * a + k) + b)))    # row a has digit b once
        column+=($((9 * (9 * k + a) + b))) # and so have column a
        box+=($((9 * (27 * (a / 3) + 3 * (a % 3) + 9 * (k / 3) + k % 3) + b))) # and box a
      done
      exactly_one "${cell[@]}"
      exactly_one "${row[@]}"
      exactly_one "${column[@]}"
      exactly_one "${box[@]}"
    done
  done
  # A clue is one more constraint, which weighs as much as ten.
  for a in {0..80}; do
    [[ ${puzzle:a:1} == . ]] || echo "$((9 * a + ${puzzle:a:1} - 1)) $((9 * a + ${puzzle:a:1} - 1)) -10"
  done
}

# Longer and longer runs, until the energy says that every constraint is kept.
clues=${puzzle//./}
for sweeps in 10000 100000 1000000 none; do
  [[ $sweeps != none ]] || { echo 'found no solution' >&2 && exit 1; }
  result=$(constraints | dbn anneal - --quiet --sweeps "$sweeps")
  { read -r _ energy && read -r _ state; } <<<"$result"
  ((energy > -4 * 81 - 10 * ${#clues})) || break
done

read -ra ones <<<"$state"
for variable in {0..728}; do
  ((ones[variable] == 0)) || printf %d $((variable % 9 + 1))
  ((variable % 81 < 80)) || echo
done
