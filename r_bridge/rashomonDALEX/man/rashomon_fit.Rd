\name{rashomon_fit}
\alias{rashomon_fit}
\title{Train your own learners into a Rashomon set}
\description{
Trains each learner on the training rows and once without each fold, ranks the models on test rows,
and keeps the near-best. The fold models let confidence bands use every row. No H2O is started.
}
\usage{
rashomon_fit(learners, data, y, ...)
}
\arguments{
\item{learners}{One of these, or a list of them, whose names become the labels:
  \itemize{
  \item a tidymodels workflow or a parsnip specification;
  \item the results of \code{tune_grid} with \code{control_grid(save_workflow = TRUE)}, for all
    their candidates;
  \item a workflow set, tuned or not;
  \item an mlr3 learner, which is cloned;
  \item a \code{function(X, y)} that returns a model that \code{\link{rashomon_set}} takes, an
    explainer, or a \code{function(X)} that predicts. With weights, it must also take
    \code{weights}.
  }}
\item{data}{A data frame.}
\item{y}{The target: a column name, a vector, or a formula that only names columns, such as
  \code{price ~ . - id}. The formula may also come before the data.}
\item{...}{\code{nfolds = 5}; \code{random_state}, which repeats the run; and \code{test},
  \code{test_size}, \code{split_by}, \code{weights}, \code{keep}, \code{metric}, \code{epsilon},
  \code{epsilon_type}, \code{check_calibration}, \code{task}, \code{positive_class} and
  \code{verbose}, as for \code{\link{rashomon_automl}}.}
}
\details{
A learner that fails is named in a warning and in the summary, and the rest go on. The summary also
counts the test rows that a tuning run saw, as they make its candidates' scores optimistic. Each
candidate's parameters are in \code{info$training$candidates}.

Learners do not get the \code{split_by} column or columns that look like IDs. R's own random seed
stays as it was.
}
\value{A \code{\link{rashomon_set}}.}
\examples{
\donttest{
learners <- list(
  linear = function(X, y) lm(y ~ ., X),
  quadratic = function(X, y) lm(y ~ . + I(construction.year^2), X)
)
rset <- rashomon_fit(learners, apartments, m2.price ~ ., epsilon = 2, random_state = 1)
plot(model_profile(rset, variables = "construction.year"))
}
}
