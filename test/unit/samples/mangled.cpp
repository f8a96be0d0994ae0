/* A C++ program that speaks as target.c does. */
#include <cstdio>

namespace shop
{
template <typename Item> struct Cart {
	static long total;
	static void add(Item, const char *)
	{
		total++;
	}
};
template <typename Item> long Cart<Item>::total;
} // namespace shop

int main()
{
	std::printf("function %lx\n", reinterpret_cast<unsigned long>(shop::Cart<int>::add));
	std::printf("bss %lx\n", reinterpret_cast<unsigned long>(&shop::Cart<int>::total));
	std::fclose(stdout);
	return std::getchar() != EOF;
}
