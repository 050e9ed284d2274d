package drill

import (
	"math/rand/v2"
	"slices"
)

// deck deals cards at random, but each once before any comes again, so that even a short load has its stated mix.
type deck[T any] struct {
	cards  []T
	dealt  int
	random *rand.Rand
}

type share[T any] struct {
	card  T
	count int
}

func newDeck[T any](shares ...share[T]) *deck[T] {
	var cards []T
	for _, s := range shares {
		cards = append(cards, slices.Repeat([]T{s.card}, s.count)...)
	}
	return deckOf(cards)
}

func deckOf[T any](sets ...[]T) *deck[T] {
	return &deck[T]{cards: slices.Concat(sets...), random: rand.New(rand.NewPCG(1, 2))}
}

func (d *deck[T]) deal() T {
	at := d.dealt % len(d.cards)
	if d.dealt++; at == 0 {
		d.random.Shuffle(len(d.cards), func(i, j int) { d.cards[i], d.cards[j] = d.cards[j], d.cards[i] })
	}
	return d.cards[at]
}
