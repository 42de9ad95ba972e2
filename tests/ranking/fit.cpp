#include "fit.hpp"

#include <Eigen/Cholesky>
#include <cmath>

namespace varfed::solved {
namespace {

constexpr int size = rank::factor::count;
using Vector = Eigen::Matrix<double, size, 1>;
using Matrix = Eigen::Matrix<double, size, size>;

constexpr double ridge = 3;

Vector vector_of(const rank::Factors& factors) {
  return Eigen::Map<const Eigen::Matrix<float, size, 1>>(factors.data()).cast<double>();
}

/// Adds one contest's share of the gradient and the Hessian, and returns its loss.
double add_contest(const Contest& contest, const Vector& weights, Vector& gradient,
                   Matrix& hessian) {
  const Vector cause = vector_of(*contest.cause);
  double total = 1;
  Vector mean = Vector::Zero();
  Matrix square = Matrix::Zero();
  for (const rank::Factors& rival : contest.rivals) {
    const Vector lead = vector_of(rival) - cause;
    const double odds = std::exp(lead.dot(weights));
    total += odds;
    mean += odds * lead;
    if (odds > 1e-4) square += odds * lead * lead.transpose();
  }
  mean /= total;
  gradient += mean;
  hessian += square / total - mean * mean.transpose();
  return std::log(total);
}

}  // namespace

double fit_weights(const std::vector<Contest>& contests, rank::Factors& weights) {
  Vector fitted = vector_of(weights);
  double loss = 0;
  for (int step = 0; step < 12; ++step) {
    Vector gradient = ridge * fitted;
    Matrix hessian = ridge * Matrix::Identity();
    loss = 0;
    for (const Contest& contest : contests) loss += add_contest(contest, fitted, gradient, hessian);
    for (const int fixed : {rank::factor::family, rank::factor::reasoned_evidence,
                            rank::factor::contradiction, rank::factor::two_of_one}) {
      gradient[fixed] = 0;
      hessian.row(fixed).setZero();
      hessian.col(fixed).setZero();
      hessian(fixed, fixed) = 1;
    }
    const Vector change = hessian.ldlt().solve(gradient);
    fitted -= change / std::max(1.0, change.norm());
    if (change.norm() < 0.01) break;
  }
  for (int index = 0; index < size; ++index) weights[index] = static_cast<float>(fitted[index]);
  return loss / static_cast<double>(contests.size());
}

}  // namespace varfed::solved
