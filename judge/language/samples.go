package language

// These sources use what contest programs usually use, so that compiling them
// fills a toolchain's cache with the right things.

const javaSample = `import java.io.*;
import java.util.*;

public class Main {
    static class Pair implements Comparable<Pair> {
        long a;
        public int compareTo(Pair other) { return Long.compare(a, other.a); }
    }

    public static void main(String[] args) throws IOException {
        try (BufferedReader in = new BufferedReader(new InputStreamReader(System.in))) {
            List<Integer> list = new ArrayList<>();
            int[][] table = new int[2][new Scanner(in).nextInt()];
            for (int x : table[0]) list.add(x > 0 ? x : -x);
            list.sort((a, b) -> b - a);
            list.forEach(System.out::println);
            switch (in.readLine()) {
                case "sum": System.out.println("sum " + list.stream().mapToInt(x -> x).sum()); break;
                default: while (!list.isEmpty()) list.remove(0);
            }
        }
    }
}
`

const kotlinSample = `data class Pair(val a: Long, val b: Long)

fun main() {
    val numbers = readLine()!!.trim().split(" ").map { it.toLong() }
    val table = Array(2) { IntArray(numbers.size) }
    for (i in numbers.indices) table[0][i] += when { i > 0 -> 1; else -> 0 }
    println("${Pair(numbers.sum(), numbers.sortedBy { -it }[0])}")
}
`

const goSample = `package main

import (
	_ "bufio"
	_ "bytes"
	_ "container/heap"
	_ "container/list"
	_ "fmt"
	_ "io/ioutil"
	_ "log"
	_ "math/big"
	_ "math/bits"
	_ "math/cmplx"
	_ "math/rand"
	_ "regexp"
	_ "runtime/debug"
	_ "sort"
	_ "strings"
)

func main() {}
`
