# King County's house sales of 2014-15, in the columns of the well-known kc_house_data.csv.
id: id
price: price
date: date
longitude: long
latitude: lat
traits: [sqft_living, sqft_lot, yr_built, grade, view, waterfront]
numbers:
  [bedrooms, bathrooms, floors, condition, sqft_above, sqft_basement, yr_renovated, sqft_living15, sqft_lot15]
categories: [zipcode]
hold_out: { where: "id::bigint % 7 = 0" }
