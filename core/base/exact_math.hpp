#pragma once

// Functions that give the same bits on every platform: plain IEEE operations in a fixed order.
// The C library's differ between native and wasm, and sites must agree on a model to the bit.
namespace varfed::exact {

double exp(double x);
double log(double x);
double sigmoid(double x);

}  // namespace varfed::exact
