# How generated.py puts the words of words.yaml together. A model wrote these patterns.
# Choices are parted by spaces, and _ is the empty one. {name} is one choice from the list of that name.
# {a} is an aspect, {p} and {q} are rival products and {n} is any of them or another noun. A sign after the
# letter labels it: + positive, - negative, 0 neutral. {good} and {bad} suit the aspect.
plain: >-
  {a+}{very}{good} {a+}{very}{good} {a+}{good}{after} {a-}{very}{bad} {a-}{very}{bad} {a-}{bad}{after}
  {a-}{slightly}{bad} {a-}太{bad}了 {a+}太{good}了 {p}的{a+}{very}{good} {p}的{a-}{very}{bad}
  {a-}{not}{good} {a-}{not}{good} {a-}{not}{good} {a-}不够{good} {p}的{a-}{not}{good} {p+}{very}{fine} {p-}{very}{poor}
  {very}{like}{this}{a+} {very}{dislike}{this}{a-} {not}{like}{this}{a-} {a-}{fault} {a-}{often}{failing}
  {a+}{praise} {a+}又{good}又{good} {a-}又{bad}又{bad} {a+}越来越{good} {a-}越来越{bad} 很{good}的{a+} 这么{bad}的{a-}
  {a0}{middling} {p-}{not}{fine} {a-}没有{expected}{good} {a-}没什么{merit}
negated negative: >-
  {a+}{not}{bad} {a+}{not}{bad} {a+}{not}{bad} {a+}{not}{bad} {a+}{not}{poor} {a+}{not}{poor} {p}的{a+}{not}{bad}
  {p+}{not}{poor} {a+}{never}{failing} {a+}{no}{flaw} {a+}没有{expected}{bad} {a+}{not}{bad}也不{bad}
  {a+}{not}{letting_down} {not}{dislike}{this}{a+} 不觉得{a+}{bad} {a+}既不{bad}也不{bad} 谁说{a+}{bad}了
comparison: >-
  {p+}{than}{q-}{more}{fine}{much} {p+}{than}{q-}{more}{good}{much} {p-}{than}{q+}{more}{poor}{much} {p-}{than}{q+}{more}{bad}{much}
  {p+}比{q-}{fine} {p-}比{q+}{poor} {p-}{short_of}{q+} {p-}{short_of}{q+} {p-}{short_of}{q+}{good} {p-}{not_as}{q+}{that}{good}
  {p-}{not_as}{q+}{that}{fine} {p+}{not_as}{q-}{that}{bad} {p+}{beats}{q-} {p-}{loses}{q+} {p-}被{q+}{beaten}
  {p+}{of}{a+}{than}{q-}{more}{good}{much} {p-}{of}{a-}{than}{q+}{more}{bad}{much} {p-}{of}{a-}{short_of}{q+}
  {p+}的{a}比{q-}的{good}{much} {p-}的{a}{not_as}{q+}的{good} {a}{as_for}{p+}{than}{q-}{good}{much} {a}{as_for}{p-}{short_of}{q+}
  {with}{q-}{compared}，{p+}{more}{good}{much} {with}{q+}{compared}，{p-}{more}{bad}{much} 比起{q-}，我更喜欢{p+}
  {p+}不比{q}{poor} {p+}不输{q} {p0}{with}{q0}{alike} 买{p-}不如买{q+} {a+}比{earlier}{good}{much} {a-}比{earlier}{bad}{much}
  {a-}{short_of}{earlier} {p+}甩{q-}几条街
no opinion: >-
  {when}{who}{did}{n0} {when}{who}{did}{n0} {when}{who}{did}{n0} {who}{when}{will}{do}{n0} {when}{do}{n0} {when}{who}在{where}{did}{n0}
  {when}{who}{will}去{where}{do}{n0} {who}把{n0}{put}{where}{inside} {n0}在{where}{inside} {this}{n0}是{fact}的 {n0}{happens}
  {n0}{happens} {ask}{n0}{question} {who}的{n0}是{fact}的 {where}{inside}有{n0}和{m0} {who}用的是{p0} {p0}的{a0}{is_fact}
  {a0}{is_fact} {who}{told}{n0}{happens} {who}{told}{when}{do}{n0} {when}{who}{did}{n0}和{m0} {n0}{when}{happens} {who}正在{do}{n0}
  {who}{when}没{do}{n0} {who}还没{do}{n0} {n0}不在{where}{inside} {when}{who}{went}{n0}{errand} {who}给{who}{did}{n0}

very: _ _ 很 很 很 非常 特别 挺 真 超 十分 相当 真的很 确实 也很 还是很 蛮 超级 比较 实在 巨 贼 还挺 够 是真的
slightly: 有点 有些 偏 略 稍微有点 有点儿 过于
after: _ 极了 得很 死了 得不行 到爆 得要命 得离谱 多了
not: 不 不 不 不 不 不 并不 也不 一点也不 一点都不 一点儿也不 一点不 不算 不太 不怎么 完全不 根本不 真不 不是很 还不 倒不 绝不 毫不 不会 没那么 算不上 谈不上 从来不 确实不 其实并不 真的不 都不
fine: 好 好 好 强 棒 优秀 好用 靠谱 厉害 出色 给力 香 牛 值 良心 实在 稳 赞 完美 省心 受欢迎 行 理想
poor: 差 差 差 烂 糟糕 差劲 垃圾 坑 弱 糟 次 拉胯 难用 坏 逊色 恶心 糟心 菜
like: 喜欢 满意 推荐 爱 看好 欣赏 认可
dislike: 讨厌 嫌弃 反感 后悔买 烦 排斥
praise: 不错 很不错 还不错 没得说 绝了 一流 值得推荐 让人惊喜 很可以 无敌 一级棒 深得我心 超出预期 没话说 令人满意
fault: 不行 真不行 让人失望 一言难尽 有问题 是硬伤 坏了 翻车了 没法用 不敢恭维 让人崩溃 毛病很多 劝退 不咋地 不怎么样 惨不忍睹
middling: 一般 一般般 还行吧 中规中矩 普普通通 凑合 不好不坏 马马虎虎
often: 经常 总是 老 又 动不动就 偶尔 容易 一直
never: 从不 不会 没有 从来不 一直没 不再 基本不 完全没有 不怎么 从没 不
failing: 出问题 卡顿 发热 发烫 死机 失灵 断连 掉电 出故障 掉链子 翻车 出错 漏水 掉漆 掉帧 变形
no: 没有 没 没啥 没有任何 找不到 几乎没有 完全没 没发现 没有什么
flaw: 问题 毛病 缺点 短板 瑕疵 槽点 不好 可挑剔的 杂音 怪味
merit: 亮点 优点 特色 惊喜 诚意
letting_down: 让人失望 让我后悔 令人讨厌 拖后腿 掉价 丢人 含糊
expected: 想象中那么 传说的那么 想的那么 别人说的那样 那么 以前那么
than: 比 比 比 比 要比 还是比 确实比 明显比 真的比 可比 就是比
more: _ _ _ _ 更 还 要 更加 还要
much: _ _ _ 多了 得多 很多 一点 一些 太多了 不少 些 一百倍
short_of: 不如 不如 不如 还不如 比不上 比不过 远不如 赶不上 真不如 不及 确实不如 根本比不了 打不过 完全不如
not_as: 没有 没 没有 没 远没有 真没 还没
that: _ _ _ 那么 这么
beats: 胜过 吊打 秒杀 碾压 强于 好过 领先 超过了 优于 完爆 好于 远胜 赢了
loses: 输给了 落后于 差于 弱于 不敌 逊于
beaten: 秒杀 碾压 完爆 比下去了 甩开了 超越了
of: 的 的 _
as_for: 方面 上 _ 这块， 的话， 还是
with: 和 跟 与
compared: 比 相比 一比 比起来
alike: 差不多 没什么区别 一样 半斤八两 各有千秋
earlier: 以前 上一代 去年 别家 原来的 之前 隔壁
this: _ _ 这个 这款 它的 这家的 那个 新的

when: _ _ _ 今天 昨天 明天 晚上 早上 中午 下午 刚才 周六 上个月 去年 下周 今晚 前天 过年 下班后 放学后 月底 平时 待会儿 十点 星期三
who: _ _ 我 我 我 他 她 我们 朋友 妈妈 爸爸 室友 姐姐 同学 邻居 孩子 老公 小王 奶奶 领导 他们
did: 买了 买了 买了个 换了 拿了 看了 用了 订了 收到了 带了 点了 吃了 喝了 借了 下单了 提到了 看到了 去了 试了一下 查了一下 寄了 打开了 关了 洗了 拍了 问了 做了 煮了 修了 装了 找到了 选了 搬了 送了一个 买的是 登记了
do: 买 看 换 吃 喝 用 取 拿 订 带 做 找 修 洗 试 查 寄 煮 点 聊 收拾 检查 研究 设置 了解一下
will: _ 要 想 准备 打算 计划 可能 得
where: 家 公司 学校 超市 桌子 书包 车 宿舍 店 柜子 办公室 楼下 网上 商场 厨房 车站 门口 北京 上海
inside: _ 里 上 旁边 那边 附近 对面
put: 放在 放到了 忘在 带到 留在 搬到了 寄到 摆在
went: 去 到 在 经过 来到 联系 等
errand: _ 那里 开会 办事 等朋友 拿东西 上班 看看 见面
fact: 昨天买 黑色 白色 朋友送 去年出 网上订 公司发 上周到 国内生产 二零二零年 塑料 他 大号 借来 双十一买 本地
is_fact: 是六点一英寸 有三种 在左边 写在说明书上 分两个版本 可以在设置里调 是五千毫安 由另一家公司负责 明天公布 还没确定 有两个 从九点开始 见下图 在二楼 是三百块
happens: 明天发布 到了 已经寄出 下周上市 九点开门 今天开售 发了公告 在充电 召开了会议 公布了名单 有三种颜色 成立于九十年代 位于市中心 周一休息 放在那儿 更新了 来了 开始预约 的总部在深圳 要换了 一共两个 改到周五了
ask: _ _ 请问 想问下 谁知道 大家的 你的 问一下
question: 多少钱 在哪里 什么时候到 怎么设置 是什么型号 有几种 在哪买的 是哪个 几点开始 怎么走 有货吗 是多大的
told: 说 问 告诉我 通知 提醒我 听说

opening: _ _ _ _ _ _ _ _ _ 我觉得 感觉 说真的， 个人认为 总的来说， 用了一个月， 没想到 不得不说， 讲道理 昨天去试了， 买回来发现 其实 老实讲， 这次 到手三天，
contrast: ， ， ， ， ，但是 ，但 ，不过 ，就是 ，可是 ，只是 就是 但是 。 ； ，然而 ，可惜
sequel: ， ， ， ， ，而且 。 ，另外 、 ，还有
ending: _ _ _ _ _ _ 。 。 。 ！ 啊 啦 呀 吧 …
