// Package similarity finds programs that were copied from one another.
//
// A program is reduced to a set of features: runs of tokens within a statement,
// blind to names, comments, layout and the order of statements. The features of
// the starter code are left out. A feature weighs more the fewer programs have
// it, so what a whole class was taught counts for little. A pair's score is the
// weight that the two share, as a part of their own.
//
// A score is a reason to read two programs, and never proof of copying.
package similarity

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
)

const (
	// MinScore is the lowest score of a pair that is reported.
	MinScore = 0.6
	// minEvidence is the weight that a pair must share. Short programs are alike by nature.
	minEvidence = 20
	// minWeight is that of a feature which everyone has, where a rare one weighs 1.
	// It lets a long program show up even if the whole class handed it in.
	minWeight = 0.1
	// partners is how many pairs are kept for each work, so that one large ring
	// of copies does not crowd out the rest.
	partners = 3
)

// File is source code. Its name's extension tells the language.
type File struct{ Name, Text string }

// Work is what one author handed in.
type Work []File

// Pair is two similar works, by their indexes, with A before B.
type Pair struct {
	A, B int
	// Score is at most 1, which means that they have the same statements.
	Score float64
}

// Rank returns the pairs of works that are suspiciously alike, the most alike
// first. Its only error is ctx's.
func Rank(ctx context.Context, works []Work, starter Work) ([]Pair, error) {
	ix, err := newIndex(ctx, works, starter)
	if err != nil {
		return nil, err
	}
	best := make([][]Pair, len(works))
	shared := make([]float64, len(works))
	for a, postings := range ix.postings {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		clear(shared)
		for _, p := range postings {
			p.holders = p.holders[1:] // the first was a itself
			for _, b := range p.holders {
				shared[b] += p.weight
			}
		}
		for b := a + 1; b < len(works); b++ {
			// Rounding keeps ties from being broken by the order of the sums.
			score := math.Round(1000*shared[b]/math.Sqrt(ix.weights[a]*ix.weights[b])) / 1000
			if shared[b] >= minEvidence && score >= MinScore {
				best[a], best[b] = keep(best[a], Pair{a, b, score}), keep(best[b], Pair{a, b, score})
			}
		}
	}
	pairs := slices.Concat(best...)
	slices.SortFunc(pairs, compare)
	return slices.Compact(pairs), nil
}

func compare(p, q Pair) int { return cmp.Or(cmp.Compare(q.Score, p.Score), p.A-q.A, p.B-q.B) }

func keep(best []Pair, p Pair) []Pair {
	at, _ := slices.BinarySearchFunc(best, p, compare)
	best = slices.Insert(best, at, p)
	return best[:min(len(best), partners)]
}

// posting lists the works that have a feature, in order.
type posting struct {
	holders []int32
	weight  float64
}

// index has each work's features and their total weight.
type index struct {
	postings [][]*posting
	weights  []float64
}

func newIndex(ctx context.Context, works []Work, starter Work) (index, error) {
	ix := index{make([][]*posting, len(works)), make([]float64, len(works))}
	given, byHash := hashesOf(featuresOf(starter)), map[uint64]*posting{}
	for i, work := range works {
		if err := ctx.Err(); err != nil {
			return ix, err
		}
		for hash := range hashesOf(featuresOf(work)) {
			if given[hash] {
				continue
			}
			if byHash[hash] == nil {
				byHash[hash] = &posting{}
			}
			p := byHash[hash]
			p.holders, ix.postings[i] = append(p.holders, int32(i)), append(ix.postings[i], p)
		}
	}
	// It takes two to copy, so a feature that two have is as rare as can be.
	rarity := func(holders int) float64 { return math.Log(float64(len(works)+2) / float64(max(holders, 2))) }
	for _, p := range byHash {
		p.weight = max(minWeight, rarity(len(p.holders))/rarity(2))
		for _, holder := range p.holders {
			ix.weights[holder] += p.weight
		}
	}
	return ix, nil
}

func hashesOf(features []feature) map[uint64]bool {
	hashes := make(map[uint64]bool, len(features))
	for _, f := range features {
		hashes[f.hash] = true
	}
	return hashes
}

// SharedLines returns, for each file of work, the numbers from 1 of the lines
// that hold code which other has too and the starter has not.
func SharedLines(work, other, starter Work) [][]int {
	theirs, given := hashesOf(featuresOf(other)), hashesOf(featuresOf(starter))
	lines := make([][]int, len(work))
	file, offset, line := -1, 0, 0
	for _, f := range featuresOf(work) {
		if !theirs[f.hash] || given[f.hash] {
			continue
		}
		if f.file != file {
			file, offset, line = f.file, 0, 1
		}
		text := work[file].Text
		line, offset = line+strings.Count(text[offset:f.start], "\n"), f.start
		for n := line; n <= line+strings.Count(text[f.start:f.end], "\n"); n++ {
			if marked := lines[file]; len(marked) == 0 || marked[len(marked)-1] < n {
				lines[file] = append(marked, n)
			}
		}
	}
	return lines
}
