/* Optimised, the first instruction of sum_prices is that of a function which was inlined. */
int sum_prices(const volatile int *prices);
int show_cart(const volatile int *prices);

static inline __attribute__((always_inline)) int first_price(const volatile int *prices) {
    return *prices;
}

__attribute__((noinline)) int sum_prices(const volatile int *prices) {
    return first_price(prices) + 1;
}

__attribute__((noinline)) int show_cart(const volatile int *prices) {
    return sum_prices(prices) + 1;
}

int main(int count, char **words) {
    (void)words;
    return show_cart(&count);
}
