// A kernel's one parameter is `report`: the last line whose check failed, and the number of threads that came to its
// end.
#define CHECK(...) ((__VA_ARGS__) ? 0 : (report[0] = __LINE__))
#define NEAR(value, wanted) CHECK((value) - (wanted) < 1e-5 && (wanted) - (value) < 1e-5)
