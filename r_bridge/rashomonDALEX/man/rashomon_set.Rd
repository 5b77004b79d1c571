\name{rashomon_set}
\alias{rashomon_set}
\alias{rashomon_automl}
\title{Make a Rashomon set}
\description{
A Rashomon set holds the models whose score on held-out rows is within \code{epsilon} of the best.
\code{rashomon_automl} trains them with H2O AutoML. \code{rashomon_set} takes fitted models and DALEX
explainers. \code{\link{rashomon_fit}} trains your own learners.
}
\usage{
rashomon_automl(data, y, ...)

rashomon_set(models, data = NULL, y = NULL, ...)
}
\arguments{
\item{data}{The training rows, as a data frame. For \code{rashomon_set}, by default those of the
  first explainer. \code{rashomon_automl} also takes the formula first and the data second.}
\item{y}{The target: a column name, a vector, or a formula that only names columns, such as
  \code{price ~ . - id}. For \code{rashomon_set}, by default the response of the first model.}
\item{models}{A fitted model or an explainer from \code{\link[DALEX]{explain}}, or a list of them,
  whose names become the labels. Models may be \code{lm}, \code{glm}, \code{ranger}, fitted workflows
  and parsnip fits, trained mlr3 learners, and others that \code{\link[DALEX]{yhat}} can predict
  from. One that was fitted to a transformed target, gives only labels, or does not name its
  classes is refused: wrap it in an explainer with a \code{predict_function}. With more than two
  classes, that must give a matrix with a named column per class. An explainer's \code{y} may be 0
  and 1 where the data has a factor.}
\item{...}{Options, under their Python names:
  \describe{
  \item{\code{test}}{The rows that rank the models: a data frame with the target, or
    \code{list(X, y)}, as for a transformed target.
    \code{rashomon_automl} holds out a share \code{test_size = 0.2} without it.
    \code{rashomon_set} needs it, or \code{"own"} if the explainers' own data are held out.}
  \item{\code{epsilon = 0.05}, \code{epsilon_type = "relative"}}{The tolerance; or
    \code{"absolute"}.}
  \item{\code{metric}}{\code{"rmse"}, \code{"mse"}, \code{"mae"}, \code{"r2"}, \code{"auc"},
    \code{"aucpr"}, \code{"accuracy"}, \code{"logloss"}, or a loss
    \code{function(observed, predicted)}, for which less is better.}
  \item{\code{task}, \code{positive_class}}{\code{"regression"} or \code{"classification"}, and
    the class whose probability is shown, by default the last level.}
  \item{\code{weights}, \code{split_by}}{The name of a column of observation weights, and for
    \code{rashomon_automl} of one whose rows stay together in the split and the folds. An
    explainer's own weights count wherever its own rows are used.}
  \item{\code{keep}}{For \code{rashomon_automl}, the names of columns to use though they look like
    IDs, such as a year that counts the rows.}
  \item{\code{backend = "h2o"}}{For \code{rashomon_automl}. \code{"fast"} trains boosters, forests,
    splines, kernels and networks in seconds, with no Java and no time limit.}
  \item{\code{max_models = 20}, \code{max_runtime_secs = "auto"}, \code{random_state},
    \code{reproducible = FALSE}, \code{verbose = TRUE}}{For \code{rashomon_automl}.
    By default there is no time limit, and \code{random_state} repeats the run; \code{set.seed}
    has no effect. \code{plan = "stock"} runs H2O's own AutoML for up to 360 seconds, which repeats
    only with \code{reproducible = TRUE}. Other names, such as \code{nfolds}, go to H2O.}
  }}
}
\value{
A \code{rashomon_set}: a list with \code{leaderboard}, \code{best}, \code{size}, \code{ratio},
\code{epsilon} and \code{info}. The number of members is \code{size}, not
\code{length}. Keep it with \code{saveRDS} or \code{\link{rashomon_save}}.
}
\examples{
\donttest{
fits <- list(small = m2.price ~ surface + district, large = m2.price ~ .)
models <- lapply(fits, lm, apartments)
rset <- rashomon_set(models, apartments, test = apartments_test, epsilon = 1)
plot(model_profile(rset, variables = c("surface", "district")))

rashomon_automl(apartments, m2.price ~ ., max_models = 3, random_state = 1)
}
}
