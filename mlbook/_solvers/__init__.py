"""How each fit finds its optimum. The public modules say what is minimised, and check the input.

    Fit                     Method                                          Read
    least squares           QR and SVD of centred, scaled columns           scaling
    ridge                   one more SVD, shared by every λ                 scaling, ridge
    lasso                   its dual, as non-negative least squares         scaling, lasso
      on huge columns       and a warning if rounding hides the optimum     precision
    Huber, quantile         an interior point method                        robust, interior_point
    soft margin             the same, on the points near the street         margins, interior_point
    hard margin             the closest approach of two convex hulls        margins
    logistic, exponential,  Newton's method on whitened features            newton, surrogates,
      softmax                                                               linear_risk
      with λ = 0            and a proof that a best fit exists              separation
    kernel ridge            Cholesky                                        linear_algebra
    kernel logistic         Newton's method, in w or in α                   kernel_logistic
    kernel SVM              Newton's method on an ever sharper hinge        kernel_svm, lazy_gram

`linear_algebra` holds the matrix work that they share. Start with `newton`: it is the shortest.
"""
