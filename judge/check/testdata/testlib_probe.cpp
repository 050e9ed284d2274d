// Runs the testlib calls that the environment variable CALLS lists, and prints their results.
#include "testlib.h"

using namespace std;

int main(int argc, char* argv[]) {
    setName("probe %d", 1);
    map<string, function<void()>> calls = {
        {"checker", [&] { registerTestlibCmd(argc, argv); }},
        {"interactor", [&] { registerInteraction(argc, argv); }},
        {"validator", [&] { registerValidation(argc, argv); }},
        {"int", [] { println(ouf.readInt()); }},
        {"digit", [] { println(ouf.readInt(0, 9, "d")); }},
        {"longs", [] { println(ouf.readLongs(2)); }},
        {"real", [] { println(ouf.readDouble(0, 10)); }},
        {"word", [] { println(ouf.readToken("YES|NO|[a-c]{2,3}\\.?", "w")); }},
        {"line", [] { println("<" + ouf.readLine() + ">"); }},
        {"eoln", [] { println(ouf.seekEoln()); }},
        {"answer", [] { println(ans.readInt(0, 9)); }},
        {"input", [] { println(inf.readInts(2, 0, 9, "a")); }},
        {"end", [] { inf.readEoln(), inf.readEof(); }},
        {"log", [] { tout << ouf.readInt(); }},
        {"near", [] { println(doubleCompare(1e6, ouf.readDouble(), 1e-6)); }},
        {"random", [] { rnd.setSeed(42), println(rnd.next()); }},
        {"text", [] { println(format("%02d%s", 2, englishEnding(2).c_str()), compress(string(99, 'a')).size()); }},
        {"ok", [] { quitf(_ok, "%d fine", 1); }},
        {"wa", [] { quitif(true, _wa, "no"); }},
        {"points", [] { quitp(0.25, "some"); }},
        {"partial", [] { quitf(_pc(50), "half"); }},
        {"ensure", [] { ensure(1 > 2); }},
        {"ensure-output", [] { ouf.ensuref(false, "bad %d", 1); }},
    };
    for (const string& call : tokenize(getenv("CALLS"), ' ')) calls.at(call)();
}
