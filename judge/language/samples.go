package language

// These sources use what contest programs usually use, so that compiling them
// fills a toolchain's cache with the right things.

const javaSample = `import java.io.*;
import java.math.*;
import java.util.*;
import java.util.stream.*;

public class Main {
    static class Pair implements Comparable<Pair> {
        long a;
        public int compareTo(Pair other) { return Long.compare(a, other.a); }
    }

    public static void main(String[] args) throws IOException {
        try (BufferedReader in = new BufferedReader(new InputStreamReader(System.in))) {
            new StreamTokenizer(in).nextToken();
        }
        Scanner in = new Scanner("3 1.5 sum 7");
        int[][] table = new int[2][in.nextInt()];
        System.out.printf("%d %.3f %s%n", table.length, in.nextDouble(), new StringTokenizer("a b").nextToken());
        List<Integer> list = new ArrayList<>();
        for (int x : table[0]) list.add(x > 0 ? x : new Random().nextInt());
        list.sort((a, b) -> b - a);
        list.sort(Comparator.comparingInt(x -> x));
        Arrays.sort(table[1]);
        List<Collection<Integer>> all = Arrays.asList(new TreeSet<>(list), new HashSet<>(list), new LinkedHashSet<>(list),
            new PriorityQueue<>(list), new ArrayDeque<>(list), new LinkedList<>(list), new Stack<>());
        PrintWriter out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)));
        all.forEach(out::println);
        switch (in.next()) {
            case "sum": out.println("sum " + list.stream().mapToInt(x -> x).sum() + " " + in.nextLong() + " " + 0.5); break;
            default: while (!list.isEmpty()) list.remove(0);
        }
        out.println(Arrays.stream("1 2".split("\\s+")).map(BigInteger::new).map(String::valueOf).collect(Collectors.joining(" ")));
        out.flush();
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
