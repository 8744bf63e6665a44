en:
  code: en
  title: What people think
  positive: Positive
  neutral: Neutral
  negative: Negative
  opinions: opinions
  posts: posts with opinions
  all_posts: posts in all
  aspects: aspects
  nothing: No opinions were found in these posts.
  quoted: "Opinions in quoted reposts are left out: {0:,}."
  estimate: These counts are estimates
  automatic: >-
    A program found these opinions, and it makes mistakes. Trust large differences, read the examples, and
    expect it to do worse on subjects unlike those below.
  unmeasured: >-
    A program found these opinions, and it makes mistakes. Its precision is not known here. Trust only large
    differences, and read the examples.
  measured_on: Measured on
  precision: "Precision, exact"
  overlap_precision: "Precision, roughly the right words"
  recall: Share of opinions found
  sets: {diaasq: Weibo posts about phones, dimabsa: Restaurant reviews, starter: "Mixed goods and services, model-labelled"}
  set_size: "{0:,} posts"
  ranking: Aspects by mentions
  aspect: Aspect
  mentions: Mentions
  others: "Next most mentioned:"
  trend: Trend
  trend_by:
    hour: Opinions in each hour
    day: Opinions on each day
    week: "Opinions in each week, from Monday"
    month: Opinions in each month
    year: Opinions in each year
  trend_field: "by the column {0}."
  undated: "Opinions with no readable time are left out of it: {0:,}."
  peak: "highest: {0:,}"
  details: What is said of each
  key: [aspect, opinion]
  post: post
  spellings: "Also written:"
  products: "Products named:"
  made_by: "Made by proppr-parse from {0}."
zh:
  code: zh-Hans
  title: 大家怎么看
  positive: 正面
  neutral: 中性
  negative: 负面
  opinions: 条观点
  posts: 篇帖子含观点
  all_posts: 篇帖子（总数）
  aspects: 个评价对象
  nothing: 这些帖子里没有找到观点。
  quoted: "转发引文中的 {0:,} 条观点未计入。"
  estimate: 以下数字是估计值
  automatic: 观点由程序自动抽取，会有错漏。请只看明显的差别，并对照例句；话题与下列数据相差越远，错误越多。
  unmeasured: 观点由程序自动抽取，会有错漏，此处无法给出其精确率。请只看明显的差别，并对照例句。
  measured_on: 评测数据
  precision: 精确率（完全一致）
  overlap_precision: 精确率（词语大致对应）
  recall: 召回率
  sets: {diaasq: 手机话题的微博, dimabsa: 餐厅评论, starter: 各类商品与服务（模型标注）}
  set_size: "{0:,} 篇"
  ranking: 评价对象排行
  aspect: 评价对象
  mentions: 提及
  others: 其后依次为：
  trend: 趋势
  trend_by: {hour: 每小时的观点数, day: 每天的观点数, week: 每周的观点数（自周一起）, month: 每月的观点数, year: 每年的观点数}
  trend_field: "时间取自“{0}”列。"
  undated: "另有 {0:,} 条观点的时间无法识别，未计入趋势。"
  peak: "最高 {0:,}"
  details: 各评价对象详情
  key: [评价对象, 观点词]
  post: 帖子
  spellings: 其他写法：
  products: 提到的产品：
  made_by: "由 proppr-parse 根据 {0} 生成。"
