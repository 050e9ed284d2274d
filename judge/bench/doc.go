// Package bench holds the benchmarks of judging. Each sets gavel beside bare
// tools in the same run, and beside the go-judge at $GAVEL_BENCH_GO_JUDGE if that is set.
package bench
