
// A pattern is a list of alternatives, each a sequence of repeated character
// sets. Unescaped spaces mean nothing. A repeat takes all it can and gives none back.
class pattern {
public:
    pattern(const std::string& source) : source(source) {
        std::vector<Symbol> symbols;
        for (size_t i = 0; i < source.size(); i++) {
            bool escaped = source[i] == '\\' && i + 1 < source.size();
            if (escaped) i++;
            if (escaped || source[i] != ' ') symbols.push_back({(unsigned char)source[i], escaped});
        }
        addAlternatives(symbols.data(), symbols.data() + symbols.size());
    }

    std::string src() const { return source; }

    bool matches(const std::string& text) const {
        for (const std::vector<Repeat>& sequence : alternatives) {
            size_t at = 0;
            bool enough = true;
            for (const Repeat& repeat : sequence) {
                size_t start = at;
                while (at < text.size() && at - start < repeat.most && repeat.allowed[(unsigned char)text[at]]) at++;
                enough = enough && at - start >= repeat.least;
            }
            if (enough && at == text.size()) return true;
        }
        return false;
    }

private:
    struct Symbol {
        unsigned char c;
        bool escaped;
        bool is(char special) const { return !escaped && c == special; }
    };
    struct Repeat {
        bool allowed[256];
        size_t least, most;
    };
    typedef const Symbol* Place;

    std::string source;
    std::vector<std::vector<Repeat>> alternatives;

    void require(bool wellFormed) const {
        if (!wellFormed) testlib_::fail("Illegal pattern \"" + source + "\"");
    }

    void addAlternatives(Place first, Place last) {
        int depth = 0;
        bool enclosed = first != last && first->is('(');
        for (Place at = first; at != last; at++) {
            depth += at->is('(') - at->is(')');
            require(depth >= 0);
            enclosed = enclosed && (depth > 0 || at + 1 == last);
            if (depth == 0 && at->is('|')) {
                addAlternatives(first, at);
                return addAlternatives(at + 1, last);
            }
        }
        require(depth == 0 && first != last);
        if (enclosed) return addAlternatives(first + 1, last - 1);
        require(!first->is('('));  // a group cannot be part of a sequence
        alternatives.emplace_back();
        while (first != last) {
            Repeat repeat = {{}, 1, 1};
            first = readCount(readSet(first, last, repeat), last, repeat);
            alternatives.back().push_back(repeat);
        }
    }

    Place readSet(Place at, Place last, Repeat& repeat) const {
        if (!at->is('[')) {
            repeat.allowed[at->c] = true;
            return at + 1;
        }
        bool negated = ++at != last && at->is('^');
        for (at += negated; at != last && !at->is(']'); at++) {
            int from = at->c;
            if (last - at > 2 && at[1].is('-') && !at[2].is(']')) at += 2;
            require(from <= at->c);
            std::fill(repeat.allowed + from, repeat.allowed + at->c + 1, true);
        }
        require(at != last);
        for (bool& allowed : repeat.allowed) allowed = allowed != negated;
        return at + 1;
    }

    Place readCount(Place at, Place last, Repeat& repeat) const {
        if (at == last) return at;
        if (at->is('?') || at->is('*') || at->is('+')) {
            repeat.least = at->is('+');
            repeat.most = at->is('?') ? 1 : SIZE_MAX;
            return at + 1;
        }
        if (!at->is('{')) return at;
        std::string counts;
        while (++at != last && !at->is('}')) counts += char(at->c);
        int found = std::sscanf(counts.c_str(), "%zu,%zu", &repeat.least, &repeat.most);
        if (found == 1) repeat.most = repeat.least;
        require(at != last && found >= 1 && repeat.least <= repeat.most);
        return at + 1;
    }
};
