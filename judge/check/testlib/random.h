
// random_t is the generator of java.util.Random. It draws what testlib draws,
// since an interactor may build its secret from a seed in the input.
class random_t {
public:
    void setSeed(long long seed) { state = seed ^ multiplier; }

    int next(int n) {
        positive(n);
        if ((n & -n) == n) return int(n * bits(31) >> 31);
        return int(below(n, INT_MAX, [this] { return bits(31); }));
    }
    long long next(long long n) {
        positive(n);
        return below(n, LLONG_MAX, [this] {
            long long high = bits(31);
            return high << 32 ^ bits(32);
        });
    }
    long next(long n) { return long(next((long long)n)); }
    unsigned next(unsigned n) { return next(int(n)); }
    unsigned long next(unsigned long n) { return next((long long)n); }
    unsigned long long next(unsigned long long n) { return next((long long)n); }

    double next() {
        long long high = bits(26);
        return double((high << 27) + bits(27)) / double(1LL << 53);
    }
    double next(double n) { return n * next(); }
    double next(double from, double to) { return next(to - from) + from; }

    template <class T> typename std::enable_if<std::is_integral<T>::value, T>::type next(T from, T to) {
        return T(next((long long)to - (long long)from + 1) + (long long)from);
    }
    template <class A, class B> void next(A, B, typename std::enable_if<!std::is_same<A, B>::value>::type* = 0) = delete;

    template <class Iterator> typename std::iterator_traits<Iterator>::value_type any(Iterator first, Iterator last) {
        return *std::next(first, next(int(std::distance(first, last))));
    }
    template <class Items> typename Items::value_type any(const Items& items) { return any(items.begin(), items.end()); }

    template <class Iterator> void shuffle_(Iterator first, Iterator last) {
        for (int i = 1; i < last - first; i++) std::iter_swap(first + i, first + next(i + 1));
    }
    template <class Size, class T> std::vector<T> perm(Size size, T first) {
        std::vector<T> items;
        for (Size i = 0; i < size; i++) items.push_back(first++);
        shuffle_(items.begin(), items.end());
        return items;
    }
    template <class T> std::vector<T> perm(T size) { return perm(size, T(0)); }

private:
    static const unsigned long long multiplier = 0x5DEECE66D;
    unsigned long long state = 3905348978240129619;

    long long bits(int count) {
        state = (state * multiplier + 11) & ((1ULL << 48) - 1);
        return (long long)(state >> (48 - count));
    }
    template <class Draw> static long long below(long long n, long long range, Draw draw) {
        long long value = draw();
        while (value >= range / n * n) value = draw();
        return value % n;
    }
    static void positive(long long n) {
        if (n <= 0) testlib_::fail("random_t::next: the range is empty");
    }
};
